// The bottleneck of jointly normal T and C, in closed form (Chechik et al., 2005).
#pragma once

#include "bottleneck/solver.hpp"

namespace infodim::bottleneck {

class Gaussian {
 public:
  /// The source's variables come first. Throws BadInput unless the covariance is symmetric and positive definite.
  Gaussian(const Eigen::MatrixXd& covariance, int source_width);

  Eigen::VectorXd correlations;  ///< The canonical ones that are not zero, descending.
  Eigen::MatrixXd statistic;     ///< The conditional mean of C is this times T.

  double information() const;

  /// The code is A T plus unit normal noise. `encoder` is A, with a row for each of the `clusters` active modes.
  Solution at(double beta) const;

 private:
  Eigen::MatrixXd modes_;  ///< In columns.
};

}  // namespace infodim::bottleneck
