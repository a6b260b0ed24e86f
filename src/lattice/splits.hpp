// The periodic L x L lattice and its division into two views. Site (row, column) has the index row * L + column.
#pragma once

#include <vector>

namespace infodim::ising {

inline constexpr double critical_temperature = 2.269185314213022;  // 2 / ln(1 + sqrt 2)

enum class Split { diagonal, rows, quadrants };
enum class Reduce { none, boundary };

/// The sites of each view, ascending.
struct Halves {
  std::vector<int> x, y;
};

/// Reduce::boundary keeps the sites that have a neighbour in the other view.
Halves split_sites(int L, Split split, Reduce reduce = Reduce::none);

}  // namespace infodim::ising
