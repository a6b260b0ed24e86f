// The wave vectors at which a lattice's features fluctuate most, which is where it may order.
#pragma once

#include <vector>

#include "estimators/modes/patch_features.hpp"

namespace infodim::modes {

/// A standing wave over the lattice, of unit mean square.
struct Wave {
  int periods = 0;  ///< Along each axis, numbered as a site is by its places.
  bool is_sine = false;

  Eigen::VectorXf over(const Patches& patches) const;
};

/// The uniform wave, and then those of each peak in the summed structure factors of the features. `white` turns the
/// features, less their mean, into uncorrelated ones of unit variance.
std::vector<Wave> find_waves(PatchFeatures& features, const View& snapshots, std::span<const int> rows,
                             const Eigen::VectorXd& mean, const Eigen::MatrixXd& white, Random& random);

}  // namespace infodim::modes
