// Curves from the rows of a user's table.
#pragma once

#include <string>

#include "scaling/curves.hpp"

namespace infodim::scaling {

inline constexpr size_t most_rows = 100'000, most_sizes_in_a_table = 300;

struct Row {
  size_t line;  ///< Of the file.
  double size;
  Point point;
};

/// The rows may come in any order. Repeated points that agree are merged, with a warning. Throws BadInput, naming the
/// line, for those that do not, and for a size or an error that is not positive.
Curves curves_from_rows(std::vector<Row> rows, std::vector<std::string>& warnings);

/// Each row is one seed's value, and its error is ignored. Throws BadInput as above, and if no point has two rows.
Curves curves_from_seeds(const std::vector<Row>& rows, std::vector<std::string>& warnings);

}  // namespace infodim::scaling
