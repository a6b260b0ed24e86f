// Scaling dimensions from samples alone. The most correlated functions of two slices r apart are the eigenvectors of
// the transfer matrix, and at a critical point -L ln(correlation) / (2 pi r) tends to a scaling dimension (Cardy,
// 1984).
#pragma once

#include <string>
#include <vector>

#include "data/slices.hpp"
#include "estimators/modes/portraits.hpp"
#include "estimators/modes/settings.hpp"

namespace infodim::modes {

struct Dimension {
  double value, error;  ///< NaN if the mode's correlation is lost in the noise.
};

struct Spectrum {
  std::vector<Dimension> dimensions;  ///< Rising, but for the noise between nearly equal ones.
  std::vector<std::string> cautions;  ///< Words, which docs/configurations.md explains.
  Portraits portraits;
  Skew skew = Skew::square;
  /// From the first mode to its first descendant. It is 1 in the units in which gaps are scaling dimensions.
  Dimension descendant;
};

/// Throws BadSetting if these lattices are too few or too short to be measured at all.
void check(const SliceShape& shape);

/// A fifth of them, up to a limit.
int training_lattices(const SliceShape& shape);

/// Trains on the first lattices, and measures on the rest, which it never holds all at once.
Spectrum estimate(const Slices& slices, const Settings& settings);

}  // namespace infodim::modes
