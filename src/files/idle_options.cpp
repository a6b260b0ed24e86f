// An option that changes nothing shows that the user takes a file for something else than it is read as.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "files/array.hpp"
#include "files/recording.hpp"

namespace infodim {
namespace {

struct Option {
  const char *flag, *purpose;
  bool (*is_given)(const Reading&);
  bool (*acts_on)(const Recording&);
};

bool are_frames(const Recording& recording) { return !recording.greys.empty(); }

const Option options[] = {
    {"--bin", "spike times in NWB or MATLAB files, and time series in NWB; count any others in bins first",
     [](const Reading& reading) { return reading.bin > 0; },
     [](const Recording& recording) { return recording.is_binned; }},
    {"--ignore-trials", "what is binned from an NWB file", [](const Reading& reading) { return reading.ignore_trials; },
     [](const Recording& recording) { return recording.is_binned && ArrayName(recording.name).extension() == ".nwb"; }},
    {"--header", "text files", [](const Reading& reading) { return reading.header != Header::automatic; },
     [](const Recording& recording) { return !are_frames(recording) && ArrayName(recording.name).is_text(); }},
    {"--images", "samples × height × width", [](const Reading& reading) { return reading.images; },
     [](const Recording& recording) {
       return are_frames(recording) || (recording.image_height > 0 && recording.trial_starts.empty());
     }},
    {"--components", "arrays of four axes", [](const Reading& reading) { return reading.components > 0; },
     [](const Recording& recording) { return recording.shape.size() == 4; }},
    {"--transpose", "arrays and tables of numbers", [](const Reading& reading) { return reading.transposed; },
     [](const Recording& recording) { return !are_frames(recording) && !recording.are_categories; }}};

}  // namespace

void refuse_idle_options(const std::vector<AsRead>& inputs) {
  for (const Option& option : options) {
    std::vector<std::string> untouched;
    bool acts = false;
    for (const auto& [reading, recording] : inputs) {
      if (!recording || !option.is_given(reading)) continue;
      acts = acts || option.acts_on(*recording);
      untouched.push_back(fmt::format("{} ({})", recording->name, recording->describe()));
    }
    if (acts || untouched.empty()) continue;
    throw BadInput(fmt::format("{} has no effect on {}; leave it out. It is for {}", option.flag,
                               fmt::join(untouched, " or "), option.purpose));
  }
}

}  // namespace infodim
