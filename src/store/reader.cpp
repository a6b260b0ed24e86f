#include "store/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>

#include "base/error.hpp"
#include "store/checksum.hpp"
#include "store/defaults.hpp"
#include "store/format.hpp"

namespace infodim {
namespace {

namespace format = store_format;
using HighFive::DataSet;

constexpr size_t any_count = -1;

/// The count is checked against the file's size before anything is allocated.
size_t checked_count(const DataSet& dataset, size_t expected) {
  const size_t count = dataset.getElementCount();
  if ((expected != any_count && count != expected) ||
      count > dataset.getFile().getFileSize() / dataset.getDataType().getSize()) {
    throw std::runtime_error(fmt::format("{} has {} entries", dataset.getPath(), count));
  }
  return count;
}

template <class Number>
std::vector<Number> read_numbers(const DataSet& dataset, size_t expected = any_count) {
  std::vector<Number> numbers(checked_count(dataset, expected));
  dataset.read_raw(numbers.data());
  return numbers;
}

std::vector<std::string> read_texts(const DataSet& dataset, size_t expected = any_count) {
  const size_t bytes = dataset.getDataType().getSize();
  std::vector<std::string> texts(checked_count(dataset, expected));
  std::vector<char> buffer(texts.size() * bytes);
  dataset.read_raw(buffer.data(), format::text_type(bytes));
  for (size_t i = 0; i < texts.size(); ++i) texts[i].assign(&buffer[i * bytes], strnlen(&buffer[i * bytes], bytes));
  return texts;
}

Quantity quantity_of(const DataSet& dataset, const std::string& name) {
  const bool is_text = dataset.getDataType().getClass() == HighFive::DataTypeClass::String;
  return {name, dataset.getAttribute("units").read<std::string>(), dataset.getAttribute("help").read<std::string>(),
          is_text ? static_cast<int>(dataset.getDataType().getSize()) : 0};
}

Table read_table(const HighFive::File& file) {
  Table table;
  // First, since a worker writes it last: what it marks as ended is then whole.
  for (const uint8_t code : read_numbers<uint8_t>(file.getDataSet("status"))) {
    table.status.push_back(std::min(static_cast<Status>(code), Status::damaged));
  }
  const size_t rows = table.rows();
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
    const DataSet values = file.getDataSet(format::pool_path(name));
    table.pools.push_back(
        {quantity_of(values, name), read_numbers<int64_t>(file.getDataSet(format::offset_path(name)), rows),
         read_numbers<int64_t>(file.getDataSet(format::length_path(name)), rows), read_numbers<double>(values)});
  }
  for (const auto& [path, field] : format::experiment_fields) {
    const auto texts =
        read_texts(file.getDataSet(path), table.experiments.empty() ? any_count : table.experiments.size());
    table.experiments.resize(texts.size());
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

}  // namespace

bool is_hdf5(const std::filesystem::path& path) {
  const HighFive::SilenceHDF5 silence;
  return std::filesystem::is_regular_file(path) &&
         H5Fis_accessible(path.c_str(), format::unlocked_access().getId()) > 0;
}

Table read_store(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& why) { return BadInput(path.string() + ": " + why); };
  if (!std::ifstream(path)) throw refuse(fmt::format("cannot read it ({}); check the path", std::strerror(errno)));
  const char* not_a_store = "this is not an infodim store; name a file that `infodim run` wrote, or for -o a new one";
  if (!is_hdf5(path)) throw refuse(not_a_store);
  try {
    const HighFive::SilenceHDF5 silence;
    const HighFive::File file(path.string(), HighFive::File::ReadOnly, format::unlocked_access());
    if (!file.hasAttribute("format") || file.getAttribute("format").read<std::string>() != format::name) {
      throw refuse(not_a_store);
    }
    if (const int version = file.getAttribute("format_version").read<int>(); version > format::version) {
      throw refuse(fmt::format("the store has format version {}, and this program reads up to {}; use a newer infodim",
                               version, format::version));
    }
    Table table = read_table(file);
    mark_damage(table);
    complete_from_declarations(table);
    return table;
  } catch (const BadInput&) {
    throw;
  } catch (const std::exception& error) {
    throw refuse(fmt::format("the file is damaged or incomplete ({}); copy it again, or restore it", error.what()));
  }
}

}  // namespace infodim
