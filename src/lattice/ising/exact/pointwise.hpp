// The exact log of p(x, y) / (p(x) p(y)) for one configuration. Its equilibrium mean is the mutual information.
#pragma once

#include "lattice/ising/exact/region.hpp"
#include "lattice/ising/model.hpp"

namespace infodim::ising {

struct Pointwise {
  double beta = 0;
  double ln_z = 0;        ///< Of the whole torus.
  std::vector<Bond> cut;  ///< The bonds between the views.
  Region x, y;

  /// For `rows`, rounding can spoil the value of a configuration far from equilibrium.
  double bits(const Spins& spins) const;
};

/// For the diagonal and rows splits, and T > 0.
Pointwise pointwise_information(int L, double T, Split split);

}  // namespace infodim::ising
