// A task's embeddings turned onto their shared axes, and the columns of the views that those depend on.
#pragma once

#include <array>

#include "base/linear_algebra.hpp"
#include "report/inspection/recompute.hpp"

namespace infodim::report {

inline constexpr int shown_modes = 3;

/// Each pair holds X's and then Y's.
struct SharedModes {
  std::array<RowMajor<float>, 2> embeddings;  ///< [rows][kz], as the encoders give them.
  std::array<RowMajor<float>, 2>
      modes;  ///< Centred and turned, so that column k of one varies with k of the other alone.
  /// [leading modes][columns]: the root-mean-square change of a mode, in its standard deviations, when one site takes
  /// its value from another sample.
  std::array<RowMajor<float>, 2> importances;
};

/// `inside` must have encoders.
SharedModes find_shared_modes(const Inside& inside);

}  // namespace infodim::report
