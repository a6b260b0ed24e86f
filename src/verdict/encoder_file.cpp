// Encoders in HDF5. docs/questions.md describes the file.
#include <fmt/format.h>
#include <hdf5.h>

#include <highfive/H5File.hpp>
#include <highfive/H5Utility.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/hdf5_lock.hpp"
#include "verdict/encoder.hpp"

namespace infodim::verdict {
namespace {

constexpr int format_version = 1;

/// Calls visit(name, member) on all but the fences and the matrices.
void for_each_plain_part(auto& own, const auto& visit) {
  visit("images", own.reading.images);
  visit("components", own.reading.components);
  visit("bin", own.reading.bin);
  visit("ignore_trials", own.reading.ignore_trials);
  visit("width", own.width);
  visit("trial_length", own.trial_length);
  visit("column_labels", own.column_labels);
  visit("offsets", own.offsets);
  visit("units", own.units);
  visit("remove_mean_response", own.remove_mean_response);
  visit("detrend", own.detrend);
  visit("columns", own.side.columns);
  visit("offset", own.side.offset);
  visit("window", own.side.window);
  visit("means", own.moments.means);
  visit("variances", own.moments.variances);
}

void write(HighFive::Group& group, const std::string& name, const Points& matrix) {
  const HighFive::DataSpace shape(
      std::vector<size_t>{static_cast<size_t>(matrix.rows()), static_cast<size_t>(matrix.cols())});
  group.createDataSet<double>(name, shape).write_raw(matrix.data());
}

Points read(const HighFive::Group& group, const std::string& name) {
  const HighFive::DataSet stored = group.getDataSet(name);
  const std::vector<size_t> shape = stored.getDimensions();
  if (shape.size() != 2) throw HighFive::Exception("no matrix");
  Points matrix(shape[0], shape[1]);
  if (matrix.size() > 0) stored.read_raw(matrix.data());
  return matrix;
}

bool fits_together(const Encoder& own) {
  const auto is_column = [&](int column) { return column >= 0 && column < own.width; };
  Eigen::Index inputs = own.side.width();
  bool fits = !own.network.layers.empty() && own.side.offset >= 0 && own.side.window > 0 && own.trial_length >= 0 &&
              std::ranges::all_of(own.side.columns, is_column) &&
              std::ranges::all_of(own.fences, is_column, &Extremes::Fence::column) &&
              own.offsets.size() == own.units.size() && own.moments.means.size() == inputs &&
              own.moments.variances.size() == inputs;
  for (const Points& layer : own.network.layers) fits = layer.rows() == std::exchange(inputs, layer.cols()) + 1 && fits;
  return fits && own.to_axes.rows() == inputs + 1 && own.to_coordinates.rows() == inputs + 1;
}

/// HDF5 cannot close a file cleanly once a write has failed, so it never touches the disk.
struct InMemory {
  static void apply(hid_t access) { H5Pset_fapl_core(access, 1 << 20, false); }
};

}  // namespace

std::string encoders_file(const std::array<Encoder, 2>& encoders) {
  const auto lock = lock_hdf5();
  HighFive::FileAccessProps access;
  access.add(InMemory());
  // HDF5 would first read a file of this name, but none can have it.
  HighFive::File file("/dev/null/encoders", HighFive::File::Truncate, access);
  file.createAttribute("encoders_version", format_version);
  for (const Encoder& own : encoders) {
    if (own.reading.categories == Reading::Categories::yes) continue;
    HighFive::Group group = file.createGroup(&own == encoders.data() ? "x" : "y");
    for_each_plain_part(own, [&](const char* name, const auto& part) { group.createDataSet(name, part); });
    Points fences(own.fences.size(), 4);
    for (int i = 0; const auto& [column, low, high, scale] : own.fences) fences.row(i++) << column, low, high, scale;
    write(group, "fences", fences);
    for (size_t i = 0; i < own.network.layers.size(); ++i)
      write(group, fmt::format("layer_{}", i + 1), own.network.layers[i]);
    write(group, "to_axes", own.to_axes);
    write(group, "to_coordinates", own.to_coordinates);
  }
  file.flush();
  std::string bytes(H5Fget_file_image(file.getId(), nullptr, 0), '\0');
  H5Fget_file_image(file.getId(), bytes.data(), bytes.size());
  return bytes;
}

Encoder load_encoder(const std::filesystem::path& path, const std::string& view) try {
  const auto lock = lock_hdf5();
  const HighFive::SilenceHDF5 silence;
  const HighFive::File file(path.string());
  if (file.getAttribute("encoders_version").read<int>() > format_version)
    throw BadInput(path.string() + " was written by a newer infodim; use that");
  if (!file.exist(view))
    throw BadInput(path.string() + ": Y held categories, which have no encoder; leave out --view y");
  const HighFive::Group group = file.getGroup(view);
  Encoder own;
  for_each_plain_part(own, [&](const char* name, auto& part) {
    if (const HighFive::DataSet stored = group.getDataSet(name); stored.getElementCount() > 0) stored.read(part);
  });
  const Points fences = read(group, "fences");
  for (int i = 0; i < fences.rows() && fences.cols() == 4; ++i)
    own.fences.push_back({static_cast<int>(fences(i, 0)), fences(i, 1), fences(i, 2), fences(i, 3)});
  for (int i = 1; group.exist(fmt::format("layer_{}", i)); ++i)
    own.network.layers.push_back(read(group, fmt::format("layer_{}", i)));
  own.to_axes = read(group, "to_axes");
  own.to_coordinates = read(group, "to_coordinates");
  if (!fits_together(own)) throw HighFive::Exception("damaged");
  return own;
} catch (const HighFive::Exception&) {
  throw BadInput(path.string() +
                 " is missing or damaged, or holds no encoders; name the folder that infodim estimate -o wrote");
}

}  // namespace infodim::verdict
