#include "store/builder.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>

#include "base/clock.hpp"
#include "store/format.hpp"
#include "store/patient_file.hpp"

namespace infodim {
namespace {

namespace format = store_format;
namespace fs = std::filesystem;
using HighFive::DataSet;

/// Contiguous and allocated, so that a later write to it changes no metadata.
DataSet add_dataset(HighFive::File& file, const std::string& path, const HighFive::DataType& type, size_t count) {
  HighFive::DataSetCreateProps creation;
  creation.add(HighFive::AllocationTime(H5D_ALLOC_TIME_EARLY));
  return file.createDataSet(path, HighFive::DataSpace(count), type, creation);
}

void describe(DataSet& dataset, const Quantity& about) {
  dataset.createAttribute("units", about.unit);
  dataset.createAttribute("help", about.help);
}

void put(const DataSet& dataset, size_t first, size_t count, const void* data) {
  if (count > 0) dataset.select({first}, {count}).write_raw(static_cast<const char*>(data), dataset.getDataType());
}

void put_texts(const DataSet& dataset, size_t first, const std::vector<std::string>& texts) {
  put(dataset, first, texts.size(), format::padded(texts, dataset.getDataType().getSize()).data());
}

void lay_out(HighFive::File& file, const StoreLayout& layout) {
  using HighFive::create_datatype;
  file.createAttribute("format", std::string(format::name));
  file.createAttribute("format_version", format::version);
  add_dataset(file, "status", create_datatype<uint8_t>(), layout.rows)
      .createAttribute("help", std::string("0 pending, 1 done, 2 failed, 3 damaged."));
  add_dataset(file, "checksum", create_datatype<uint32_t>(), layout.rows);
  for (int position = 0; const Column& column : layout.head.columns) {
    const Quantity& about = column.about;
    DataSet dataset =
        add_dataset(file, about.name,
                    column.is_text() ? format::text_type(about.text_bytes) : create_datatype<double>(), layout.rows);
    describe(dataset, about);
    dataset.createAttribute("role", format::role_names.at(static_cast<size_t>(column.role)));
    dataset.createAttribute("position", position++);
  }
  file.createGroup("series");
  for (const Pool& pool : layout.head.pools) {
    const std::string& name = pool.about.name;
    DataSet values = add_dataset(file, format::pool_path(name), create_datatype<double>(), layout.pool_values.at(name));
    describe(values, pool.about);
    add_dataset(file, format::offset_path(name), create_datatype<int64_t>(), layout.rows);
    add_dataset(file, format::length_path(name), create_datatype<int64_t>(), layout.rows);
  }
  for (const auto& [path, field] : format::experiment_fields) {
    std::vector<std::string> texts(layout.head.experiments.size());
    std::ranges::transform(layout.head.experiments, texts.begin(), field);
    size_t bytes = 1;
    for (const std::string& text : texts) bytes = std::max(bytes, text.size());
    put_texts(add_dataset(file, path, format::text_type(bytes), texts.size()), 0, texts);
  }
}

/// `filled` has the rows and the values that the file holds so far.
void append(const HighFive::File& file, const Table& block, StoreLayout& filled) {
  const auto put_rows = [&](const std::string& path, const auto& cells) {
    put(file.getDataSet(path), filled.rows, cells.size(), cells.data());
  };
  put_rows("status", block.status);
  put_rows("checksum", block.checksums);
  for (const Column& column : block.columns) {
    column.is_text() ? put_texts(file.getDataSet(column.about.name), filled.rows, column.texts)
                     : put_rows(column.about.name, column.numbers);
  }
  for (const Pool& pool : block.pools) {
    size_t& start = filled.pool_values[pool.about.name];
    std::vector<int64_t> offsets = pool.offsets;
    for (int64_t& offset : offsets) offset += static_cast<int64_t>(start);
    put_rows(format::offset_path(pool.about.name), offsets);
    put_rows(format::length_path(pool.about.name), pool.lengths);
    put(file.getDataSet(format::pool_path(pool.about.name)), start, pool.values.size(), pool.values.data());
    start += pool.values.size();
  }
  filled.rows += block.rows();
}

void fill(PatientFile& copy, const StoreLayout& layout, const std::function<void(const TakeBlock&)>& give_blocks) {
  HighFive::File file = copy.create();
  lay_out(file, layout);
  StoreLayout filled;
  give_blocks([&](const Table& block) {
    append(file, block, filled);
    if (copy.failure) std::rethrow_exception(copy.failure);
  });
  if (filled.rows != layout.rows) throw std::logic_error("the store changed while it was rebuilt");
}

}  // namespace

double StoreLayout::bytes() const {
  double bytes = 5.0 * rows + 1000.0 * head.columns.size();
  for (const Column& column : head.columns) bytes += (column.is_text() ? column.about.text_bytes : 8.0) * rows;
  for (const auto& [name, values] : pool_values) bytes += 16.0 * rows + 8.0 * values;
  return bytes;
}

void write_store(const StoreLayout& layout, const std::function<void(const TakeBlock&)>& give_blocks,
                 const fs::path& path) {
  const fs::path target = fs::weakly_canonical(fs::absolute(path));  // A link to the store stays a link.
  const fs::path building = target.string() + ".building";
  fs::remove(building);
  try {
    PatientFile copy{{building, O_RDWR | O_CREAT | O_EXCL}};
    if (fs::exists(target)) fs::permissions(building, fs::status(target).permissions());
    fill(copy, layout, give_blocks);
    if (copy.failure) std::rethrow_exception(copy.failure);
    copy.descriptor.sync();
    fs::rename(building, target);
  } catch (const std::system_error& error) {
    fs::remove(building);
    throw std::runtime_error(
        fmt::format("{}: cannot write the store's {} ({}). Nothing stored is lost; make room, and "
                    "run the same command again",
                    path.string(), readable_size(layout.bytes()), error.code().message()));
  }
  try {
    Descriptor(target.parent_path(), O_RDONLY).sync();
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::invalid_argument) throw;  // Some file systems cannot sync a folder.
  }
}

void write_store(const Table& table, const fs::path& path) {
  StoreLayout layout{{.experiments = table.experiments}, table.rows()};
  layout.head.add_columns_of(table);
  for (const Pool& pool : table.pools) layout.pool_values[pool.about.name] = pool.values.size();
  write_store(layout, [&](const TakeBlock& take) { take(table); }, path);
}

}  // namespace infodim
