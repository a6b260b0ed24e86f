// Step 1 of the readout: the pairs of directions in the two embeddings that correlate on held-out rows.
#pragma once

#include "estimators/dimension/paired_rows.hpp"

namespace infodim::dimension {

/// A mode is reported from so many standard errors, and is looked at from fewer.
inline constexpr double mode_sigmas = 3, faint_sigmas = 2;

/// In the order of their correlations on the training rows, faint ones included.
struct SharedModes {
  std::array<Eigen::RowVectorXd, 2> centres;  ///< Of the embeddings.
  std::array<Points, 2> maps;                 ///< From a centred embedding to the modes, [kz][modes].
  PairedRows values;                          ///< Each has unit variance.
  std::vector<double> training_correlations;
  std::vector<Agreement> held_out;
};

SharedModes shared_modes(PairedRows embeddings);

}  // namespace infodim::dimension
