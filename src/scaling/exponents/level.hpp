// One mode's gap at the critical point: interpolated in the control for each size, and extrapolated in the size.
#pragma once

#include "scaling/collapse.hpp"

namespace infodim::scaling {

struct Level {
  Fitted limit;
  double slope = undefined;    ///< Against L^-omega; undefined for one size.
  std::vector<Point> by_size;  ///< With the size for the control. Sizes that were not measured around Tc are left out.
};

/// The limit is that of a straight line in L^-omega. Its systematic error holds the largest shift without the smallest
/// size or with the slow correction L^-0.8, and it has both errors of Tc.
Level level_at(const Curves& gaps, const Fitted& critical, double omega);

}  // namespace infodim::scaling
