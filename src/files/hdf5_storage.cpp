#include "files/hdf5_storage.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <filesystem>
#include <highfive/highfive.hpp>

#include "base/error.hpp"

namespace infodim {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_nesting = 8;

/// Closes an identifier of any kind.
struct Handle {
  hid_t id;
  explicit Handle(hid_t opened) : id(opened) {}
  Handle(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id); }
};

/// From a call that fills a buffer, and returns the length.
std::string text_from(const auto& get) {
  std::string text(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
  get(text.data(), text.size() + 1);
  return text;
}

/// Where the library looks, in its order. Returns the name itself if it is nowhere.
fs::path locate(const fs::path& name, const HighFive::DataSet& dataset) {
  fs::path own = dataset.getFile().getName();
  if (name == ".") return own;
  const char* folder = std::getenv("HDF5_VDS_PREFIX");
  const fs::path last = name.is_absolute() ? name.filename() : name;
  for (const fs::path& path :
       {name.is_absolute() ? name : "", folder ? folder / last : "", own.parent_path() / last, last}) {
    if (std::error_code ignored; fs::exists(path, ignored)) return path;
  }
  return name;
}

std::string check(const HighFive::DataSet& dataset, int depth);

/// Returns the note of a source.
std::string check_sources(const HighFive::DataSet& dataset, hid_t creation, int depth) {
  size_t count = 0;
  H5Pget_virtual_count(creation, &count);
  std::string note;
  double mapped = 0;
  for (size_t i = 0; i < count; ++i) {
    std::string file = text_from([&](char* to, size_t size) { return H5Pget_virtual_filename(creation, i, to, size); });
    std::string name = text_from([&](char* to, size_t size) { return H5Pget_virtual_dsetname(creation, i, to, size); });
    const hssize_t points = H5Sget_select_npoints(Handle(H5Pget_virtual_vspace(creation, i)).id);
    mapped += points < 0 ? INFINITY : points;  // A selection without end reaches as far as its sources do.
    if (file.find("%b") != std::string::npos || name.find("%b") != std::string::npos) continue;
    for (std::string* text : {&file, &name}) boost::replace_all(*text, "%%", "%");
    try {
      const HighFive::File opened(locate(file, dataset).string(), HighFive::File::ReadOnly);
      const HighFive::DataSet source = opened.getDataSet(name);
      if (points > 0 && source.getElementCount() < static_cast<size_t>(points))
        throw BadInput("it is shorter than is asked of it");
      if (const std::string own = check(source, depth + 1); !own.empty())
        note = fmt::format("in its source {}, {}", file, own);
    } catch (const HighFive::Exception&) {
      throw BadInput(fmt::format(
          "the dataset is virtual, and its source '{}' in {} is missing or unreadable; put that file back beside it",
          name, file));
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("in its source {}, {}", file, error.what()));
    }
  }
  if (mapped >= dataset.getElementCount()) return note;
  return fmt::format("only {} of the virtual dataset's {} values have a source, and the rest read as its fill value",
                     mapped, dataset.getElementCount());
}

void check_external_files(const HighFive::DataSet& dataset, hid_t creation) {
  const Handle access(H5Dget_access_plist(dataset.getId()));
  const fs::path prefix = text_from([&](char* to, size_t size) { return H5Pget_efile_prefix(access.id, to, size); });
  hsize_t left = dataset.getElementCount() * dataset.getDataType().getSize();
  for (int i = 0; i < H5Pget_external_count(creation) && left > 0; ++i) {
    std::string name(4096, '\0');
    off_t offset = 0;
    hsize_t bytes = 0;
    H5Pget_external(creation, i, name.size() - 1, name.data(), &offset, &bytes);
    name.resize(name.find('\0'));
    left -= bytes = std::min(bytes, left);
    if (std::error_code failed; fs::file_size(prefix / name, failed) >= offset + bytes && !failed) continue;
    throw BadInput(fmt::format("the dataset's values lie in {}, which is missing or cut short; copy it again", name));
  }
}

std::string check(const HighFive::DataSet& dataset, int depth) {
  if (depth > deepest_nesting)
    throw BadInput(fmt::format("virtual datasets nest past the limit of {}", deepest_nesting));
  const Handle creation(H5Dget_create_plist(dataset.getId()));
  const H5D_layout_t layout = H5Pget_layout(creation.id);
  if (layout == H5D_VIRTUAL) return check_sources(dataset, creation.id, depth);
  if (H5Pget_external_count(creation.id) > 0) {
    check_external_files(dataset, creation.id);
    return "";
  }
  if (dataset.getStorageSize() == 0) return "no value of the dataset was ever written, and all read as its fill value";
  if (layout != H5D_CHUNKED) return "";
  const std::vector<size_t> shape = dataset.getDimensions();
  std::vector<hsize_t> chunk(shape.size());
  H5Pget_chunk(creation.id, static_cast<int>(chunk.size()), chunk.data());
  hsize_t all = 1, written = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) all *= (shape[axis] + chunk[axis] - 1) / chunk[axis];
  H5Dget_num_chunks(dataset.getId(), dataset.getSpace().getId(), &written);
  if (written >= all) return "";
  return fmt::format(
      "only {} of the dataset's {} chunks were ever written, and the rest read as its fill value; if its writer "
      "stopped early, save just the written rows",
      written, all);
}

}  // namespace

std::string check_storage(const HighFive::DataSet& dataset) { return check(dataset, 0); }

}  // namespace infodim
