// The experiment file: its grids, with every name and value checked.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "experiment/axis.hpp"

namespace infodim {

/// One YAML document.
struct Grid {
  std::map<std::string, Axis, std::less<>> axes;  ///< By setting; the seeds are under "seed".
  std::string place;
};

struct Experiment {
  std::string name;
  std::string text;
  std::string overrides;  ///< One to a line.
  std::string analysis;   ///< A JSON object.
  std::vector<Grid> grids;
};

/// Each override reads NAME=VALUES, and replaces that setting in every grid. Throws BadInput.
Experiment read_experiment(const std::filesystem::path& path, const std::vector<std::string>& overrides = {});

}  // namespace infodim
