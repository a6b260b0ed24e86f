#include "data/sources/sliced_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <mutex>

#include "base/error.hpp"
#include "base/random.hpp"
#include "data/recordings/prepare.hpp"
#include "data/recordings/sliced.hpp"
#include "lattice/settings.hpp"

namespace infodim {
namespace {

bool is_sliced(const Values& task) { return task.contains("split") && text(task, "split") == "slices"; }

struct AngleSettings {
  Angles angles = Angles::automatic;

  static const Declarations<AngleSettings>& declared() {
    static const auto declared =
        Declarations<AngleSettings>("data")
            .choice(
                "angles", &AngleSettings::angles, {"auto", "false", "radians", "degrees"},
                "Whether real numbers are angles. `auto` takes them so if they fill one turn, if neighbours differ by "
                "whole turns, or if they point equally in all directions.")
            .only_if("split", {"slices"})
            .optional();
    return declared;
  }
};

Slicing slicing_of(const Values& task) {
  const std::vector<std::string> used = {"path", "N", "split", "components", "independent_rows"};
  for (const Setting& setting : settings_of<RecordingSettings, Pairing>()) {
    const auto given = task.find(setting.name);
    if (given == task.end() || given->second == setting.fallback || std::ranges::count(used, setting.name) > 0)
      continue;
    throw BadSetting(
        setting.name,
        fmt::format("{} does not go with split: slices, which cuts one array of samples × length × width; remove it",
                    setting.name));
  }
  const RecordingSettings settings = RecordingSettings::declared().read(task);
  const std::string size = task.contains("size") ? text(task, "size") : "L";
  return {.distance = static_cast<int>(number(task, "distance")),
          .most = settings.N,
          .components = std::max(settings.components, 1),
          .side = task.contains(size) ? static_cast<int>(number(task, size)) : 0,
          .angles = AngleSettings::declared().read(task).angles,
          .keeps_snapshots = text(task, "method") == "modes"};
}

std::string hash_of(const SlicedFile& file) {
  using Hasher = boost::uuids::name_generator_sha1;
  const View& view = file.slices;
  boost::uuids::uuid hash = Hasher(boost::uuids::ns::oid())(file.description);
  for (const auto bytes : {as_bytes(std::span(view.bits)), as_bytes(std::span(view.reals))}) {
    // SHA-1 alone would take longer than the analysis of snapshots. Strips keep the hashes that stores hold.
    std::vector<uint32_t> sums;
    for (size_t first = 0, part = 1 << 12; file.are_snapshots && first < bytes.size(); first += part)
      sums.push_back(crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[first]), std::min(part, bytes.size() - first)));
    const auto hashed = file.are_snapshots ? as_bytes(std::span(sums)) : bytes;
    hash = Hasher(hash)(hashed.data(), hashed.size());
  }
  return to_string(hash).substr(0, 13);
}

/// Planning asks about each file many times, so what is small is remembered.
struct SlicedSummary {
  SliceShape shape;
  Outside outside;
  double bytes;
};

SlicedSummary summary_of(const std::string& path, const Values& task) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, Slicing>, SlicedSummary> known;
  const std::pair key(path, slicing_of(task));
  const std::scoped_lock lock(mutex);
  if (known.contains(key)) return known[key];
  try {
    const SlicedFile file = read_sliced(path, key.second);
    const double slice_bytes =
        file.shape.binary ? file.shape.sites + 8.0 * file.slices.words() : 4.0 * file.slices.width;
    return known[key] = {file.shape, {path, hash_of(file), file.description}, slice_bytes * file.slices.rows};
  } catch (const BadInput& error) {
    throw BadSetting("path", error.what());
  }
}

/// The gaps are scaled by the slices' width, and fitted against the size.
void check_size_label(const SlicedSummary& file, const Values& task, const std::string& size) {
  const std::vector<int> sides = file.shape.is_strip() ? std::vector{file.shape.side} : file.shape.extents();
  if (!task.contains(size) || std::ranges::count(sides, number(task, size)) > 0) return;
  throw BadSetting(size,
                   fmt::format("{0} is {1}, so its side is {2}, but {3} is {4}; save samples × length × {4}, or "
                               "samples × length × {4} × {4} for layers, or give the true side as {3}",
                               file.outside.name, file.outside.description, file.shape.side, size, number(task, size)));
}

Slices read_slices(const std::string& path, const Values& task) {
  const auto file = std::make_shared<const SlicedFile>(read_sliced(path, slicing_of(task)));
  const std::string content = hash_of(*file);
  if (content != text(task, "content")) throw BadInput(path + " changed during the run; run the experiment again");
  return slices_of(file, origin_of({{"source", "file"}, {"content", content}, {"seed", number(task, "seed")}}));
}

}  // namespace

Source with_slices(Source file, std::string (*path_of)(const Values& task)) {
  const auto summary = [=, axes_of = file.criticality](const Values& task) {
    SlicedSummary found = summary_of(path_of(task), task);
    check_size_label(found, task, axes_of(task).size);
    return found;
  };
  for (Setting& setting : file.settings) {
    if (setting.name == "extremes" || setting.name == "drop_constant")
      setting.conditions.push_back({"split", {"slices"}, false});
  }
  file.settings.push_back(setting_of<lattice::Settings>("distance"));
  file.settings.push_back(setting_of<AngleSettings>("angles"));
  file.slice_shape = [=](const Values& task) { return summary(task).shape; };
  file.slices = [=](const Values& task, const Device& /*device*/) { return read_slices(path_of(task), task); };
  file.shape = [=, otherwise = file.shape](const Values& task) {
    if (!is_sliced(task)) return otherwise(task);
    Shape shape = summary(task).shape.of_pairs();
    shape.stored_bytes = summary(task).bytes + (text(task, "method") == "modes" ? 0 : 1.5 * shape.bytes());
    return shape;
  };
  file.seconds = [=, otherwise = file.seconds](const Values& task) {
    return is_sliced(task) ? 5e-9 * summary(task).bytes : otherwise(task);
  };
  file.draw = [=, otherwise = file.draw](const Values& task, int held_out, const Device& device) {
    return is_sliced(task) ? paired(read_slices(path_of(task), task), held_out) : otherwise(task, held_out, device);
  };
  file.outside = [=, otherwise = file.outside](const Values& task) {
    return is_sliced(task) ? summary(task).outside : otherwise(task);
  };
  file.caution = [=, otherwise = file.caution](const Values& task) -> std::string {
    return is_sliced(task) ? rounding_caution(summary(task).shape, task) : otherwise(task);
  };
  return file;
}

}  // namespace infodim
