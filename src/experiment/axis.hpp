// One setting's values in a grid: from a value, a list, a range, or a list of those.
#pragma once

#include <string>
#include <vector>

#include "base/setting.hpp"

namespace YAML {
class Node;
}

namespace infodim {

struct YamlFile;

inline constexpr double most_tasks = 1e7;

/// Its ranges stay as they were typed until the grid has been counted.
struct Axis {
  struct Range {
    double from, step, count;
    std::string place;
  };

  const Setting* setting = nullptr;
  std::vector<std::variant<Value, Range>> items;
  double count = 0;   ///< Of its values, repeats included.
  std::string place;  ///< Where it was given, for messages.

  /// Each once, in the order given. Throws BadInput.
  std::vector<Value> values() const;
};

/// `key` is where the setting is named. Throws BadInput.
Axis read_axis(const Setting& setting, const YAML::Node& key, const YAML::Node& node, const YamlFile& file);

/// A lone number n means the seeds 0 to n - 1.
Axis read_seeds(const YAML::Node& key, const YAML::Node& node, const YamlFile& file);

}  // namespace infodim
