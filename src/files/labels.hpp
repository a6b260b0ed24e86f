// Columns of labels, which may be numbers or words.
#pragma once

#include <string>
#include <vector>

namespace infodim {

struct Labels {
  std::vector<std::string> names;  ///< In order of first appearance.
  std::vector<int> values;         ///< Each row's, as a place among those.
};

/// `name` is as for open_array(), and must have `count` columns. Throws BadInput.
std::vector<Labels> read_labels(const std::string& name, size_t count);

}  // namespace infodim
