// The division of a periodic lattice into two views. Site (layer, row, column) has the index (layer * L + row) * L +
// column, and a cube is divided alike in all its layers.
#pragma once

#include <vector>

namespace infodim::lattice {

/// `slices` takes a long lattice, and whole rows or layers of it; the others divide a square or a cube.
enum class Split { diagonal, rows, quadrants, slices };
enum class Reduce { none, boundary };

/// The sites of each view, ascending.
struct Halves {
  std::vector<int> x, y;
};

/// Reduce::boundary keeps the sites that have a neighbour in the other view. Not for Split::slices.
Halves split_sites(int L, Split split, Reduce reduce = Reduce::none, int axes = 2);

}  // namespace infodim::lattice
