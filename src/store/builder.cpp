#include "store/builder.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>

#include "base/clock.hpp"
#include "store/descriptor.hpp"
#include "store/format.hpp"

namespace infodim {
namespace {

namespace format = store_format;
namespace fs = std::filesystem;
using HighFive::DataSet;

/// Contiguous and allocated, so that a later write to it changes no metadata.
DataSet add_dataset(HighFive::File& file, const std::string& path, const HighFive::DataType& type, size_t count,
                    const void* data) {
  HighFive::DataSetCreateProps creation;
  creation.add(HighFive::AllocationTime(H5D_ALLOC_TIME_EARLY));
  DataSet dataset = file.createDataSet(path, HighFive::DataSpace(count), type, creation);
  if (count > 0) dataset.write_raw(static_cast<const char*>(data), type);
  return dataset;
}

template <class Number>
DataSet add_numbers(HighFive::File& file, const std::string& path, const std::vector<Number>& numbers) {
  return add_dataset(file, path, HighFive::create_datatype<Number>(), numbers.size(), numbers.data());
}

DataSet add_texts(HighFive::File& file, const std::string& path, const std::vector<std::string>& texts, size_t bytes) {
  for (const std::string& text : texts) bytes = std::max(bytes, text.size());
  return add_dataset(file, path, format::text_type(bytes), texts.size(), format::padded(texts, bytes).data());
}

void describe(DataSet& dataset, const Quantity& about) {
  dataset.createAttribute("units", about.unit);
  dataset.createAttribute("help", about.help);
}

void fill(HighFive::File& file, const Table& table) {
  file.createAttribute("format", std::string(format::name));
  file.createAttribute("format_version", format::version);
  add_dataset(file, "status", HighFive::create_datatype<uint8_t>(), table.rows(), table.status.data())
      .createAttribute("help", std::string("0 pending, 1 done, 2 failed, 3 damaged."));
  add_numbers(file, "checksum", table.checksums);
  for (int position = 0; const Column& column : table.columns) {
    const Quantity& about = column.about;
    DataSet dataset = column.is_text() ? add_texts(file, about.name, column.texts, about.text_bytes)
                                       : add_numbers(file, about.name, column.numbers);
    describe(dataset, about);
    dataset.createAttribute("role", format::role_names.at(static_cast<size_t>(column.role)));
    dataset.createAttribute("position", position++);
  }
  file.createGroup("series");
  for (const Pool& pool : table.pools) {
    DataSet values = add_numbers(file, format::pool_path(pool.about.name), pool.values);
    describe(values, pool.about);
    add_numbers(file, format::offset_path(pool.about.name), pool.offsets);
    add_numbers(file, format::length_path(pool.about.name), pool.lengths);
  }
  for (const auto& [path, field] : format::experiment_fields) {
    std::vector<std::string> texts(table.experiments.size());
    std::ranges::transform(table.experiments, texts.begin(), field);
    add_texts(file, path, texts, 1);
  }
}

/// HDF5 cannot close a file cleanly once a write has failed, so it builds this one in memory.
std::vector<char> file_image(const Table& table, const std::string& name) {
  HighFive::FileAccessProps in_memory;
  in_memory.add(format::Property{[](hid_t list) { H5Pset_fapl_core(list, 1 << 22, false); }});
  HighFive::File file(name, HighFive::File::Truncate, in_memory);
  fill(file, table);
  file.flush();
  std::vector<char> image(std::max<ssize_t>(H5Fget_file_image(file.getId(), nullptr, 0), 0));
  if (image.empty() || H5Fget_file_image(file.getId(), image.data(), image.size()) < 0) {
    throw std::runtime_error("HDF5 could not lay out the store");
  }
  return image;
}

}  // namespace

void write_store(const Table& table, const fs::path& path) {
  const fs::path target = fs::weakly_canonical(fs::absolute(path));  // A link to the store stays a link.
  const fs::path copy = target.string() + ".building";
  fs::remove(copy);
  const std::vector<char> image = file_image(table, copy.string());
  try {
    const Descriptor file(copy, O_WRONLY | O_CREAT | O_EXCL);
    file.write(image);
    if (fs::exists(target)) fs::permissions(copy, fs::status(target).permissions());
    file.sync();
    fs::rename(copy, target);
  } catch (const std::system_error& error) {
    fs::remove(copy);
    throw std::runtime_error(
        fmt::format("{}: cannot write the store's {} ({}). Nothing stored is lost; make room, and "
                    "run the same command again",
                    path.string(), readable_size(image.size()), error.code().message()));
  }
  try {
    Descriptor(target.parent_path(), O_RDONLY).sync();
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::invalid_argument) throw;  // Some file systems cannot sync a folder.
  }
}

double store_bytes(const Table& table) {
  double bytes = 5.0 * table.rows() + 1000.0 * table.columns.size();
  for (const Column& column : table.columns) bytes += (column.is_text() ? column.about.text_bytes : 8.0) * table.rows();
  for (const Pool& pool : table.pools) bytes += 16.0 * table.rows() + 8.0 * pool.values.size();
  return bytes;
}

}  // namespace infodim
