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
  std::vector<double> correlations;  ///< Cross-validated. Empty unless the first is beyond doubt.
};

/// Canonical correlation analysis, with the ridge and the rank chosen by cross-validation inside the training rows.
NormalModel fit_ridge_cca(const Dataset& data, int most_rank);

}  // namespace infodim
