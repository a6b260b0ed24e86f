// The critic that is best for jointly normal views. It is an augmented critic whose encoders are set by hand, so
// all that takes a trained critic takes this one too.
#pragma once

#include <array>
#include <vector>

#include "data/dataset.hpp"
#include "estimators/matrices.hpp"
#include "estimators/neural/weights.hpp"

namespace infodim {

/// Pairs of unit normal variates, each pair independent of the others.
struct NormalModel {
  std::array<Eigen::RowVectorXd, 2> means;
  std::array<Points, 2> maps;        ///< From a centred view to its variates, [columns][rank].
  std::vector<double> correlations;  ///< Cross-validated. Empty unless the dependence is beyond doubt.
};

/// Canonical correlation analysis, with a ridge or on the leading principal components. Cross-validation inside the
/// training rows chooses among those, and the rank, by what the model shows as a critic.
NormalModel fit_ridge_cca(const Dataset& data, int most_rank);

/// Of at most `kz` pairs of directions: of the columns as they are, and, if some are far from normal, of their normal
/// scores. None if the training rows show no linear dependence.
std::vector<TrainedCritic> fit_linear_critics(const Dataset& data, int kz);

}  // namespace infodim
