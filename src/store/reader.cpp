#include "store/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>

#include "base/error.hpp"
#include "store/checksum.hpp"
#include "store/defaults.hpp"
#include "store/format.hpp"

namespace infodim {
namespace {

namespace format = store_format;
using HighFive::DataSet;

/// Some entries of a dataset that is to have `total`.
struct Part {
  size_t first, count, total;
};

/// The count is checked against the file's size before anything is allocated.
Part whole(const DataSet& dataset) {
  const size_t count = dataset.getElementCount();
  if (count > dataset.getFile().getFileSize() / dataset.getDataType().getSize()) {
    throw std::runtime_error(fmt::format("{} has {} entries", dataset.getPath(), count));
  }
  return {0, count, count};
}

template <class Item>
std::vector<Item> read_part(const DataSet& dataset, Part part, const HighFive::DataType& type) {
  if (const size_t count = whole(dataset).total; count != part.total) {
    throw std::runtime_error(fmt::format("{} has {} entries", dataset.getPath(), count));
  }
  std::vector<Item> items(part.count * type.getSize() / sizeof(Item));
  if (part.count > 0) dataset.select({part.first}, {part.count}).read_raw(items.data(), type);
  return items;
}

template <class Number>
std::vector<Number> read_numbers(const DataSet& dataset, Part part) {
  return read_part<Number>(dataset, part, HighFive::create_datatype<Number>());
}

std::vector<std::string> read_texts(const DataSet& dataset, Part part) {
  const size_t bytes = dataset.getDataType().getSize();
  const std::vector<char> buffer = read_part<char>(dataset, part, format::text_type(bytes));
  std::vector<std::string> texts(part.count);
  for (size_t i = 0; i < texts.size(); ++i) texts[i].assign(&buffer[i * bytes], strnlen(&buffer[i * bytes], bytes));
  return texts;
}

Quantity quantity_of(const DataSet& dataset, const std::string& name) {
  const bool is_text = dataset.getDataType().getClass() == HighFive::DataTypeClass::String;
  return {name, dataset.getAttribute("units").read<std::string>(), dataset.getAttribute("help").read<std::string>(),
          is_text ? static_cast<int>(dataset.getDataType().getSize()) : 0};
}

/// With those of its values that the rows own. An offset that is impossible stays so.
Pool read_pool(const HighFive::File& file, const std::string& name, Part rows) {
  const DataSet values = file.getDataSet(format::pool_path(name));
  const Part with_next{rows.first, std::min(rows.count + 1, rows.total - rows.first), rows.total};
  Pool pool{quantity_of(values, name), read_numbers<int64_t>(file.getDataSet(format::offset_path(name)), with_next),
            read_numbers<int64_t>(file.getDataSet(format::length_path(name)), rows)};
  const size_t total = whole(values).total;
  size_t begin = total, end = with_next.count > rows.count ? 0 : total;
  for (size_t row = 0; row < with_next.count; ++row) {
    const size_t offset = pool.offsets[row], length = row < rows.count ? pool.lengths[row] : 0;
    if (offset > total) continue;
    begin = std::min(begin, offset);
    end = std::max(end, offset + (length <= total - offset ? length : 0));
  }
  pool.offsets.resize(rows.count);
  for (int64_t& offset : pool.offsets) offset = offset < 0 ? offset : offset - static_cast<int64_t>(begin);
  pool.values = read_numbers<double>(values, {begin, std::max(begin, end) - begin, total});
  return pool;
}

Table read_table(const HighFive::File& file, Part rows) {
  Table table;
  // First, since a worker writes it last: what it marks as ended is then whole.
  for (const uint8_t code : read_numbers<uint8_t>(file.getDataSet("status"), rows)) {
    table.status.push_back(std::min(static_cast<Status>(code), Status::damaged));
  }
  table.checksums = read_numbers<uint32_t>(file.getDataSet("checksum"), rows);

  std::map<int, Column> by_position;
  for (const std::string& name : file.listObjectNames()) {
    if (file.getObjectType(name) != HighFive::ObjectType::Dataset) continue;
    const DataSet dataset = file.getDataSet(name);
    if (!dataset.hasAttribute("role")) continue;
    const auto* role = std::ranges::find(format::role_names, dataset.getAttribute("role").read<std::string>());
    if (role == format::role_names.end()) throw std::runtime_error(name + " has an unknown role");
    Column& column = by_position[dataset.getAttribute("position").read<int>()];
    column = {quantity_of(dataset, name), static_cast<Role>(role - format::role_names.begin())};
    if (column.is_text()) {
      column.texts = read_texts(dataset, rows);
    } else {
      column.numbers = read_numbers<double>(dataset, rows);
    }
  }
  for (auto& [position, column] : by_position) table.columns.push_back(std::move(column));
  if (!table.find("id") || !table.find("id")->is_text()) throw std::runtime_error("it has no id column");

  for (const std::string& name : file.getGroup("series").listObjectNames()) {
    table.pools.push_back(read_pool(file, name, rows));
  }
  const Part experiments = whole(file.getDataSet(format::experiment_fields[0].first));
  table.experiments.resize(experiments.count);
  for (const auto& [path, field] : format::experiment_fields) {
    const std::vector<std::string> texts = read_texts(file.getDataSet(path), experiments);
    for (size_t i = 0; i < texts.size(); ++i) table.experiments[i].*field = valid_utf8(texts[i]);
  }
  if (table.experiments.empty()) throw std::runtime_error("it holds no experiment");
  return table;
}

void mark_damage(Table& table) {
  const std::vector<uint32_t> found = checksums(table);
  for (size_t row = 0; row < table.rows(); ++row) {
    if (table.status[row] != Status::pending && found[row] != table.checksums[row]) table.status[row] = Status::damaged;
  }
}

void read_rows(const std::filesystem::path& path, size_t at_a_time, const std::function<void(Table, size_t)>& take) {
  const auto refuse = [&](const std::string& why) { return BadInput(path.string() + ": " + why); };
  if (!std::ifstream(path)) throw refuse(fmt::format("cannot read it ({}); check the path", std::strerror(errno)));
  const char* not_a_store = "this is not an infodim store; name a file that `infodim run` wrote, or for -o a new one";
  if (!is_hdf5(path)) throw refuse(not_a_store);
  const auto reading = [&](const auto& step) {
    try {
      const HighFive::SilenceHDF5 silence;
      return step();
    } catch (const BadInput&) {
      throw;
    } catch (const std::exception& error) {
      throw refuse(fmt::format("the file is damaged or incomplete ({}); copy it again, or restore it", error.what()));
    }
  };
  std::optional<HighFive::File> file;
  const size_t rows = reading([&] {
    file.emplace(path.string(), HighFive::File::ReadOnly, format::unlocked_access());
    if (!file->hasAttribute("format") || file->getAttribute("format").read<std::string>() != format::name) {
      throw refuse(not_a_store);
    }
    if (const int version = file->getAttribute("format_version").read<int>(); version > format::version) {
      throw refuse(fmt::format("the store has format version {}, and this program reads up to {}; use a newer infodim",
                               version, format::version));
    }
    return whole(file->getDataSet("status")).total;
  });
  for (size_t first = 0; first == 0 || first < rows; first += at_a_time) {
    const auto block = [&] {
      Table table = read_table(*file, {first, std::min(at_a_time, rows - first), rows});
      mark_damage(table);
      complete_from_declarations(table);
      return table;
    };
    take(reading(block), first);
  }
}

}  // namespace

bool is_hdf5(const std::filesystem::path& path) {
  const HighFive::SilenceHDF5 silence;
  return std::filesystem::is_regular_file(path) &&
         H5Fis_accessible(path.c_str(), format::unlocked_access().getId()) > 0;
}

Table read_store(const std::filesystem::path& path) {
  Table all;
  read_rows(path, SIZE_MAX, [&](Table table, size_t) { all = std::move(table); });
  return all;
}

void read_in_blocks(const std::filesystem::path& path, const std::function<void(const Table&, size_t)>& take) {
  read_rows(path, block_rows, take);
}

}  // namespace infodim
