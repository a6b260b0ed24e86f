#include "lattice/models.hpp"

#include <cmath>

namespace infodim::potts {

lattice::Model model(int q, int axes) {
  lattice::Model potts{.name = "potts", .states = q, .unlike_cost = 1, .first_order = q > (axes == 2 ? 4 : 2)};
  if (q == 2) {  // The Ising model, at half its coupling.
    const lattice::Model same = ising::model(axes);
    potts.critical_temperature = *same.critical_temperature / 2;
    potts.nu = same.nu;
  } else if (axes == 2) {  // The square lattice is its own dual.
    potts.critical_temperature = 1 / std::log(1 + std::sqrt(q));
    if (q <= 4) potts.nu = q == 3 ? 5.0 / 6 : 2.0 / 3;
  }
  return potts;
}

}  // namespace infodim::potts
