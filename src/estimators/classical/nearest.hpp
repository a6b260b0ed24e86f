// Exact nearest neighbours among the rows of a view.
#pragma once

#include <span>
#include <vector>

#include "base/linear_algebra.hpp"

namespace infodim {

struct Neighbour {
  double distance;
  int row;

  auto operator<=>(const Neighbour&) const = default;
};

/// For each of the rows `queries`, its `count` nearest among the other rows of `candidates`, nearest first.
std::vector<std::vector<Neighbour>> nearest_rows(const RowMajor<float>& points, std::span<const int> queries,
                                                 std::span<const int> candidates, int count);

}  // namespace infodim
