// The best jointly normal model of two views that the training rows support. docs/method.md explains it.
#pragma once

#include <array>
#include <vector>

#include "data/dataset.hpp"
#include "estimators/matrices.hpp"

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

}  // namespace infodim
