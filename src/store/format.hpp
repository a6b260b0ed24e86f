// The names and types of the store's file, which docs/store.md describes.
#pragma once

#include <array>
#include <highfive/highfive.hpp>
#include <span>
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

/// Texts end to end, each padded with nulls to `bytes`.
inline std::vector<char> padded(std::span<const std::string> texts, size_t bytes) {
  std::vector<char> buffer(texts.size() * bytes);
  for (size_t i = 0; i < texts.size(); ++i) texts[i].copy(&buffer[i * bytes], bytes);
  return buffer;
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
