// The names and types of the store's file, which docs/store.md describes.
#pragma once

#include <algorithm>
#include <array>
#include <highfive/highfive.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "store/table.hpp"

namespace infodim::store_format {

inline constexpr const char* name = "infodim";
inline constexpr int version = 1;

inline const std::array<std::string, 4> role_names = {"setting", "result", "provenance", "bookkeeping"};

inline const std::array<std::pair<const char*, std::string ExperimentText::*>, 4> experiment_fields = {{
    {"experiments/name", &ExperimentText::name},
    {"experiments/text", &ExperimentText::text},
    {"experiments/overrides", &ExperimentText::overrides},
    {"experiments/analysis", &ExperimentText::analysis},
}};

inline std::string pool_path(const std::string& series) { return "series/" + series; }
inline std::string offset_path(const std::string& series) { return series + "_offset"; }
inline std::string length_path(const std::string& series) { return series + "_length"; }

inline HighFive::DataType text_type(size_t bytes) {
  return HighFive::FixedLengthStringType(bytes, HighFive::StringPadding::NullPadded, HighFive::CharacterSet::Utf8);
}

/// 0 for a dataset of numbers.
inline int text_bytes(const HighFive::DataSet& dataset) {
  const HighFive::DataType type = dataset.getDataType();
  return type.getClass() == HighFive::DataTypeClass::String ? static_cast<int>(type.getSize()) : 0;
}

template <class Number>
void write(const HighFive::DataSet& dataset, size_t first, const std::vector<Number>& numbers) {
  if (!numbers.empty()) dataset.select({first}, {numbers.size()}).write_raw(numbers.data());
}

inline void write(const HighFive::DataSet& dataset, size_t first, const std::vector<std::string>& texts) {
  const size_t bytes = text_bytes(dataset);
  std::vector<char> padded(texts.size() * bytes);
  for (size_t i = 0; i < texts.size(); ++i) texts[i].copy(&padded[i * bytes], bytes);
  if (!texts.empty()) dataset.select({first}, {texts.size()}).write_raw(padded.data(), text_type(bytes));
}

/// Calls visit(name, role, dataset) for each column of the file.
void for_each_column(const HighFive::File& file, const auto& visit) {
  for (const std::string& path : file.listObjectNames()) {
    if (file.getObjectType(path) != HighFive::ObjectType::Dataset) continue;
    const HighFive::DataSet dataset = file.getDataSet(path);
    if (!dataset.hasAttribute("role")) continue;
    const auto* role = std::ranges::find(role_names, dataset.getAttribute("role").read<std::string>());
    if (role == role_names.end()) throw std::runtime_error(path + " has an unknown role");
    visit(path, static_cast<Role>(role - role_names.begin()), dataset);
  }
}

/// Adapts a call on a property list to what HighFive's lists accept.
template <class Function>
struct Property {
  Function set;
  void apply(hid_t list) const { set(list); }
};

/// The store has its own lock, and HDF5's fails on some clusters' file systems.
inline HighFive::FileAccessProps unlocked_access() {
  HighFive::FileAccessProps access;
  access.add(Property{[](hid_t list) { H5Pset_file_locking(list, false, true); }});
  return access;
}

}  // namespace infodim::store_format
