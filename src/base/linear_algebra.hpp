// Eigen's decompositions, behind plain functions so that each is compiled once.
#pragma once

#include <Eigen/Core>

namespace infodim {

template <class Number>
using RowMajor = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Eigen otherwise orders a product's sums by the size of this CPU's caches.
void assume_common_caches();

struct Eigensystem {
  Eigen::VectorXd values;   ///< Descending.
  Eigen::MatrixXd vectors;  ///< In columns.
};

Eigensystem symmetric_eigensystem(const Eigen::MatrixXd& matrix);

/// matrix = left diag(values) transpose(right), with as many values as its shorter side.
struct Svd {
  Eigen::VectorXd values;  ///< Descending.
  Eigen::MatrixXd left, right;
};

/// Accurate in the smallest values too, but slow above a side of some hundreds.
Svd svd(const Eigen::MatrixXd& matrix);

/// W, with transpose(W) covariance W the identity. It has a column for each direction whose variance is above `floor`
/// times the largest, once every variable is scaled to unit variance; a constant variable adds none.
Eigen::MatrixXd whitener(const Eigen::MatrixXd& covariance, double floor);

}  // namespace infodim
