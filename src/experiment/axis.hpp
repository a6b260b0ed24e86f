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

struct Axis {
  std::vector<Value> values;  ///< Each once, in the order given.
  std::string place;          ///< Where it was given, for messages.
};

/// `key` is where the setting is named. Throws BadInput.
Axis read_axis(const Setting& setting, const YAML::Node& key, const YAML::Node& node, const YamlFile& file);

/// A lone number n means the seeds 0 to n - 1.
Axis read_seeds(const YAML::Node& key, const YAML::Node& node, const YamlFile& file);

}  // namespace infodim
