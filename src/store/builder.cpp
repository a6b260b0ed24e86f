#include "store/builder.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <limits>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "store/descriptor.hpp"
#include "store/format.hpp"

namespace infodim {

namespace {

namespace format = store_format;
namespace fs = std::filesystem;
using HighFive::DataSet;

/// A new HDF5 file whose writes never fail in the eyes of HDF5, which cannot close a file cleanly once one has.
struct PatientFile {
  Descriptor descriptor;
  std::exception_ptr failure;  ///< Of the first write that failed. None is tried after it.
};

struct Opened : H5FD_t {
  PatientFile* file;
  haddr_t allocated;
};

herr_t attempt(H5FD_t* opened, const auto& step) {
  PatientFile& file = *static_cast<Opened*>(opened)->file;
  try {
    if (!file.failure) step(file.descriptor);
  } catch (const std::system_error&) {
    file.failure = std::current_exception();
  }
  return 0;
}

H5FD_class_t driver() {
  H5FD_class_t own{};
#if H5_VERSION_GE(1, 13, 2)
  own.version = H5FD_CLASS_VERSION;
  own.value = 256;  // The first number that is not HDF5's own. It is not stored.
#endif
  own.name = "patient";
  own.maxaddr = std::numeric_limits<off_t>::max();
  own.fc_degree = H5F_CLOSE_WEAK;
  own.fapl_size = sizeof(void*);
  own.open = [](const char*, unsigned, hid_t access, haddr_t) -> H5FD_t* {
    return new Opened{{}, *static_cast<PatientFile* const*>(H5Pget_driver_info(access)), 0};
  };
  own.close = [](H5FD_t* opened) { return delete static_cast<Opened*>(opened), 0; };
  own.query = [](const H5FD_t*, unsigned long* features) {
    return *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA, 0;
  };
  own.get_eoa =
      own.get_eof = [](const H5FD_t* opened, H5FD_mem_t) { return static_cast<const Opened*>(opened)->allocated; };
  own.set_eoa = [](H5FD_t* opened, H5FD_mem_t, haddr_t end) {
    return static_cast<Opened*>(opened)->allocated = end, 0;
  };
  own.read = [](H5FD_t* opened, H5FD_mem_t, hid_t, haddr_t place, size_t count, void* to) {
    std::memset(to, 0, count);
    return attempt(opened, [&](const Descriptor& file) { file.read({static_cast<char*>(to), count}, place); });
  };
  own.write = [](H5FD_t* opened, H5FD_mem_t, hid_t, haddr_t place, size_t count, const void* from) {
    return attempt(opened, [&](const Descriptor& file) { file.write({static_cast<const char*>(from), count}, place); });
  };
  own.truncate = [](H5FD_t* opened, hid_t, hbool_t) {
    return attempt(opened, [&](const Descriptor& file) { file.resize(static_cast<Opened*>(opened)->allocated); });
  };
  return own;
}

/// The result must be closed before `file` ends.
HighFive::File create_in(PatientFile* file) {
  static const H5FD_class_t own = driver();
  static const hid_t registered = H5FDregister(&own);
  HighFive::FileAccessProps access;
  access.add(format::Property{[&](hid_t list) { H5Pset_driver(list, registered, static_cast<const void*>(&file)); }});
  return HighFive::File("new store", HighFive::File::Truncate, access);
}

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
    format::write(add_dataset(file, path, format::text_type(bytes), texts.size()), 0, texts);
  }
}

/// `filled` has the rows and the values that the file holds so far.
void append(const HighFive::File& file, const Table& block, StoreLayout& filled) {
  const auto put_rows = [&](const std::string& path, const auto& cells) {
    format::write(file.getDataSet(path), filled.rows, cells);
  };
  std::vector<uint8_t> codes(block.rows());
  std::ranges::transform(block.status, codes.begin(), [](Status status) { return static_cast<uint8_t>(status); });
  put_rows("status", codes);
  put_rows("checksum", block.checksums);
  for (const Column& column : block.columns)
    column.is_text() ? put_rows(column.about.name, column.texts) : put_rows(column.about.name, column.numbers);
  for (const Pool& pool : block.pools) {
    size_t& start = filled.pool_values[pool.about.name];
    std::vector<int64_t> offsets = pool.offsets;
    for (int64_t& offset : offsets) offset += static_cast<int64_t>(start);
    put_rows(format::offset_path(pool.about.name), offsets);
    put_rows(format::length_path(pool.about.name), pool.lengths);
    format::write(file.getDataSet(format::pool_path(pool.about.name)), start, pool.values);
    start += pool.values.size();
  }
  filled.rows += block.rows();
}

void fill(PatientFile& copy, const StoreLayout& layout, const std::function<void(const TakeBlock&)>& give_blocks) {
  HighFive::File file = create_in(&copy);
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

fs::path name_for_copy(const fs::path& store, const std::string& label) {
  for (int number = 1;; ++number) {
    fs::path copy = fs::path(store).replace_extension(fmt::format(".{}-{}.h5", label, number));
    if (!fs::exists(copy)) return copy;
  }
}

fs::path keep_copy(const fs::path& from, const fs::path& store, const std::string& label) {
  fs::path copy = name_for_copy(store, label);
  if (std::error_code error; !fs::copy_file(from, copy, error)) {
    fs::remove(copy);
    throw std::runtime_error(fmt::format("cannot keep a copy as {}: {}", copy.string(), error.message()));
  }
  Descriptor(copy, O_RDONLY).sync();
  return copy;
}

void refuse_if_mostly_damaged(size_t damaged, size_t ended, const fs::path& store) {
  if (2 * damaged <= ended) return;
  throw BadInput(
      fmt::format("{}: {} of its {} ended rows are damaged, so the fault is probably in what they share, such as a "
                  "column's name, and their values may be sound. The file is left as it is. Restore a backup, or "
                  "move it aside to start anew",
                  store.string(), damaged, ended));
}

void keep_copy_if_damaged(size_t damaged_rows, const fs::path& store) {
  if (damaged_rows == 0) return;
  fmt::print(stderr, "Warning: {} damaged rows do not match their checksums. The store as it was is kept as {}.\n",
             damaged_rows, keep_copy(store, store, "damaged").string());
}

}  // namespace infodim
