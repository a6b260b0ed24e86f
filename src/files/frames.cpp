// Folders of PNG frames.
#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <fstream>
#include <iterator>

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

/// Without the chunks on colour space, by which libpng would turn a camera's counts into brightness.
std::string stored_values(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(file), {});
  for (size_t chunk = 8; chunk + 12 <= bytes.size();) {
    const size_t length = size_t{12} + png_get_uint_32(reinterpret_cast<png_const_bytep>(&bytes[chunk]));
    const std::string type = bytes.substr(chunk + 4, 4);
    if (type == "acTL") throw BadInput(path.string() + ": it is an animation; save each of its frames as a file");
    if (type == "gAMA" || type == "sRGB" || type == "iCCP" || type == "cICP") {
      bytes.erase(chunk, length);
    } else {
      chunk += length;
    }
  }
  return bytes;
}

struct Png {
  explicit Png(const fs::path& path) : path(path), bytes(stored_values(path)) {
    image.version = PNG_IMAGE_VERSION;
    check(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()));
  }
  Png(const Png&) = delete;
  ~Png() { png_image_free(&image); }

  int grey_bytes() const { return PNG_IMAGE_SAMPLE_COMPONENT_SIZE(image.format); }
  std::string describe() const {
    return fmt::format("{} × {} at {} bits", image.height, image.width, 8 * grey_bytes());
  }

  void read_grey(uint8_t* to) {
    image.format = grey_bytes() == 2 ? PNG_FORMAT_LINEAR_Y : PNG_FORMAT_GRAY;
    check(png_image_finish_read(&image, nullptr, to, 0, nullptr));
  }
  void check(int success) const {
    if (success == 0)
      throw BadInput(fmt::format("{}: cannot read this PNG ({}); save it again", path.string(), image.message));
  }

  fs::path path;
  std::string bytes;
  png_image image{};
};

/// Of what the folder holds at any depth, apart from hidden files.
std::string note_on_unread(const fs::path& folder, std::vector<fs::path> frames) {
  std::ranges::sort(frames);
  std::vector<fs::path> unread;
  for (auto entry = fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && !std::ranges::binary_search(frames, entry->path())) {
      unread.push_back(*entry);
    }
  }
  if (unread.empty()) return "";
  return fmt::format("{}: other files in it are not read ({}), such as {}.", folder.string(), unread.size(),
                     std::ranges::min(unread).string());
}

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

  if (std::string note = note_on_unread(folder, frames); !note.empty()) recording.notes.push_back(std::move(note));
  const Png model(frames[0]);
  const png_image& first = model.image;
  recording.grey_bytes = model.grey_bytes();
  recording.shape = {frames.size(), first.height, first.width};
  check_size(folder, frames.size(), size_t{first.height} * first.width, recording.grey_bytes);
  recording.rows = frames.size();
  recording.width = first.height * first.width;
  recording.image_height = first.height;
  recording.whole_numbers = false;  // Grey levels stand for a continuous quantity.
  recording.incomplete.resize(frames.size());
  recording.greys.resize(frames.size() * recording.width * recording.grey_bytes);
  for (size_t row = 0; row < frames.size(); ++row) {
    throw_if_interrupted();
    Png png(frames[row]);
    if (png.describe() != model.describe()) {
      throw BadInput(fmt::format("{}: it is {}, but {} is {}; give all frames one size and depth", frames[row].string(),
                                 png.describe(), frames[0].string(), model.describe()));
    }
    png.read_grey(&recording.greys[row * recording.width * recording.grey_bytes]);
  }
  return recording;
}

}  // namespace infodim
