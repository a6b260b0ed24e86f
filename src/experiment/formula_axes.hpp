// The two keys of `source: lattice` whose lists are one value each, and no axes: `spins` and `energy`.
#pragma once

#include "experiment/experiment.hpp"
#include "experiment/yaml_file.hpp"

namespace infodim {

/// Reads the key into the grid and returns true, if it is one of those. `energy` becomes the setting `formula`, since a
/// result has its name, and each term is checked against the grid's spins. Throws BadInput.
bool read_formula_key(const std::string& name, const YAML::Node& key, const YAML::Node& node, const YamlFile& file,
                      Grid& grid);

}  // namespace infodim
