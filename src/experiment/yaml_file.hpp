// Reads a YAML file within stated limits, and points at places in it.
#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace infodim {

struct YamlFile {
  std::string name;  ///< As messages give it.
  std::string text;  ///< Valid UTF-8.
  std::vector<YAML::Node> documents;
  bool has_lines = true;           ///< Not so for a value from the command line.
  std::vector<YAML::Node> merged;  ///< The maps that a `<<` has put into others.

  /// Such a map may stand under any key, which only gives its anchor a place.
  bool is_merged(const YAML::Node& node) const;

  /// "sweep.yaml:7"
  std::string place(const YAML::Node& node) const;
  BadInput error(const YAML::Node& node, const std::string& message) const;
};

/// Expands `<<`. Throws BadInput on bad syntax, a key given twice, or a file beyond the limits on size, nesting and
/// aliases.
YamlFile read_yaml(const std::filesystem::path& path);

/// The same for a command-line argument, which messages call `name`.
YamlFile parse_yaml_argument(const std::string& name, const std::string& text);

}  // namespace infodim
