// The division of a periodic lattice into two views. Site (layer, row, column) has the index (layer * L + row) * L +
// column, and a cube is divided alike in all its layers.
#pragma once

#include <vector>

namespace infodim::lattice {

/// `slices` takes a long lattice, and whole rows or layers of it; the others divide a square or a cube.
enum class Split { diagonal, rows, quadrants, slices };
enum class Reduce { none, boundary };
/// `spatial` is spelt `true`, and means `all` for a simulated lattice.
enum class Symmetries { none, spatial, translations, all };

/// The sites of each view, ascending.
struct Halves {
  std::vector<int> x, y;
};

/// A site stays in its view if the square of side `distance` that begins at it lies in the same half. So the views
/// come no nearer than `distance`, and their shapes depend on distance / L alone. Reduce::boundary keeps the sites that
/// have a neighbour outside their view. Not for Split::slices.
Halves split_sites(int L, Split split, Reduce reduce = Reduce::none, int axes = 2, int distance = 1);

/// The distance that a gap, as a fraction of L, means; 1 for no gap. Throws BadSetting if it is no whole number.
int gap_distance(double gap, int L);

/// The columns of these sites, where each has so many side by side.
std::vector<int> columns_of(const std::vector<int>& sites, int channels);

}  // namespace infodim::lattice
