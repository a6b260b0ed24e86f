// Columns of labels, which may be numbers or words.
#pragma once

#include <string>
#include <vector>

#include "files/header.hpp"

namespace infodim {

struct Labels {
  std::vector<std::string> names;  ///< In order of first appearance.
  std::vector<int> values;         ///< Each row's, as a place among those.
};

struct LabelColumns {
  std::vector<Labels> columns;
  std::vector<std::string> notes;
};

/// `name` is as for open_array(), and must have `count` columns. Throws BadInput, also for labels that differ only by
/// case or spaces.
LabelColumns read_labels(const std::string& name, size_t count, Header header);

}  // namespace infodim
