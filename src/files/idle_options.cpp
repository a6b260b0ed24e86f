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

bool has_format(const Recording& recording, ArrayName::Format format) {
  return ArrayName(recording.name).format == format;
}

bool is_binned(const Recording& recording) { return recording.bin > 0; }

const Option options[] = {
    {"--bin",
     "time series in NWB, and spike times in seconds: in NWB, in MATLAB's cells, or in a table with the columns unit "
     "and time",
     [](const Reading& reading) { return reading.bin > 0; }, is_binned},
    {"--time-from", "what --bin counts", [](const Reading& reading) { return reading.time_from > -INFINITY; },
     is_binned},
    {"--time-to", "what --bin counts", [](const Reading& reading) { return reading.time_to < INFINITY; }, is_binned},
    {"--ignore-trials", "what is binned from an NWB file", [](const Reading& reading) { return reading.ignore_trials; },
     [](const Recording& own) { return is_binned(own) && has_format(own, ArrayName::Format::nwb); }},
    {"--header", "text files", [](const Reading& reading) { return reading.header != Header::automatic; },
     [](const Recording& own) { return has_format(own, ArrayName::Format::text); }},
    {"--images", "samples × height × width", [](const Reading& reading) { return reading.images; },
     [](const Recording& own) { return own.is_film || (own.image_height > 0 && own.trial_starts.empty()); }},
    {"--components", "arrays of four axes", [](const Reading& reading) { return reading.components > 0; },
     [](const Recording& own) { return own.shape.size() == 4; }},
    {"--transpose", "arrays and tables of numbers, and MATLAB's cells of trials",
     [](const Reading& reading) { return reading.transposed; },
     [](const Recording& own) {
       if (is_binned(own)) return has_format(own, ArrayName::Format::matlab) && !own.trial_starts.empty();
       return !own.is_film && !own.are_categories;
     }}};

}  // namespace

void refuse_idle_options(const std::vector<AsRead>& inputs) {
  for (const Option& option : options) {
    std::vector<std::string> untouched;
    bool acts = false;
    for (const auto& [reading, recording] : inputs) {
      if (!option.is_given(reading)) continue;
      acts = acts || option.acts_on(*recording);
      untouched.push_back(fmt::format("{} ({})", recording->name, recording->describe()));
    }
    if (acts || untouched.empty()) continue;
    throw BadInput(fmt::format("{} has no effect on {}; leave it out. It is for {}", option.flag,
                               fmt::join(untouched, " or "), option.purpose));
  }
}

}  // namespace infodim
