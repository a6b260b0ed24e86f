// The whole curve of relevance against rate: traced for a table, or in closed form for normal pairs.
#pragma once

#include "bottleneck/solver.hpp"

namespace infodim::bottleneck {

struct Curve {
  /// By rising rate, from the origin. The chords between them are reached by time-sharing.
  std::vector<Solution> points;
  double corner_rate, corner_relevance;  ///< H(Z) and I(Z; C), where it ends.
  bool converged = true;                 ///< Whether every chord is known to lie within the tolerance.

  double relevance_at(double rate) const;
};

/// Straight stretches included, which no sweep over beta can trace.
Curve trace_curve(const Problem& problem, double tolerance, const Effort& effort);

/// Jointly normal T and C (Chechik et al., 2005).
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
