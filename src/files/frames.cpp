// Folders of PNG frames.
#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/value.hpp"
#include "files/recording.hpp"

namespace infodim {
namespace {

namespace fs = std::filesystem;

/// The last digits of its name; -1 if there are none.
double number_of(const fs::path& path) {
  const std::string name = path.stem();
  const size_t end = name.find_last_of("0123456789") + 1,
               start = end == 0 ? 0 : name.find_last_not_of("0123456789", end - 1) + 1;
  return parse_number(name.substr(start, end - start)).value_or(-1);
}

/// Its folders or its frames, without hidden files.
std::vector<fs::path> listed(const fs::path& folder, bool frames) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (frames ? boost::iequals(entry.path().extension().string(), ".png") : entry.is_directory())
      paths.push_back(entry);
  }
  std::ranges::sort(paths, {}, [](const fs::path& path) { return std::pair(number_of(path), path); });
  for (size_t i = 1; frames && i < paths.size(); ++i) {
    const double step = number_of(paths[1]) - number_of(paths[0]);
    if (step > 0 && number_of(paths[i]) - number_of(paths[i - 1]) == step) continue;
    throw BadInput(fmt::format(
        "{}: it follows {}, so a frame is missing or doubled; number the frames in equal steps, as 0.png, 1.png",
        paths[i].string(), paths[i - 1].filename().string()));
  }
  return paths;
}

struct Png {
  explicit Png(const fs::path& path) : path(path) {
    image.version = PNG_IMAGE_VERSION;
    check(png_image_begin_read_from_file(&image, path.c_str()));
  }
  Png(const Png&) = delete;
  ~Png() { png_image_free(&image); }

  void read_grey(uint8_t* to) {
    image.format = PNG_FORMAT_GRAY;
    check(png_image_finish_read(&image, nullptr, to, 0, nullptr));
  }
  void check(int success) const {
    if (success == 0)
      throw BadInput(fmt::format("{}: cannot read this PNG ({}); save it again", path.string(), image.message));
  }

  fs::path path;
  png_image image{};
};

}  // namespace

Recording read_frames(const std::string& folder) {
  Recording recording{folder};
  std::vector<fs::path> frames = listed(folder, true);
  for (const fs::path& trajectory : frames.empty() ? listed(folder, false) : std::vector<fs::path>()) {
    const std::vector<fs::path> own = listed(trajectory, true);
    if (!own.empty()) recording.trial_starts.push_back(frames.size());
    frames.insert(frames.end(), own.begin(), own.end());
  }
  if (frames.empty())
    throw BadInput(folder + ": it holds no frames; lay them out as TRAJECTORY/0.png, TRAJECTORY/1.png, or name a file");

  const png_image first = Png(frames[0]).image;
  recording.shape = {frames.size(), first.height, first.width};
  check_size(folder, frames.size(), size_t{first.height} * first.width, 1);
  recording.rows = frames.size();
  recording.width = first.height * first.width;
  recording.image_height = first.height;
  recording.whole_numbers = false;  // Grey levels stand for a continuous quantity.
  recording.incomplete.resize(frames.size());
  recording.greys.resize(frames.size() * recording.width);
  for (size_t row = 0; row < frames.size(); ++row) {
    throw_if_interrupted();
    Png png(frames[row]);
    if (png.image.width != first.width || png.image.height != first.height) {
      throw BadInput(fmt::format("{}: it is {} × {}, but {} is {} × {}; give all frames one size", frames[row].string(),
                                 png.image.height, png.image.width, frames[0].string(), first.height, first.width));
    }
    png.read_grey(&recording.greys[row * recording.width]);
  }
  return recording;
}

}  // namespace infodim
