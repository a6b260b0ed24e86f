// The axes of a grid that its files or its formula give it: which they are, whether they hold numbers or words, and how
// they pair up.
#pragma once

#include <map>

#include "experiment/catalogue.hpp"
#include "experiment/experiment.hpp"

namespace YAML {
class Node;
}

namespace infodim {

/// Whether the setting names labels, and so must be read before them.
bool names_labels(const std::string& setting);

/// The labels that the grid names, each with the place where it does.
std::map<std::string, std::string> label_places(const Grid& grid);

/// The label as which `values` are to be read; null if the grid has none of this name. It holds numbers if they are a
/// size or a control, or if the path would spell them as they were typed, or formats them. So 01 and 1.10 stay words.
const Setting* label_in(const Grid& grid, const std::string& name, const YAML::Node& values);

/// Those of the grid's tasks of this kind. Throws BadInput if one is missing or cannot be a column, or if the grid
/// would pair one recording's X with another's Y, or asks for what its symmetries forbid.
std::vector<const Setting*> checked_labels(const Grid& grid, const TaskKind& kind);

}  // namespace infodim
