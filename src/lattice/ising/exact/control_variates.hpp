// A mean, sharpened by quantities that vary with the values and whose own means are known to be zero.
#pragma once

#include <Eigen/Core>

namespace infodim::ising {

struct Mean {
  double value = 0;
  double error = 0;  ///< The standard error, that of the fitted slopes included.
};

/// The least-squares plane through independent rows, where all controls vanish. `values` is [rows], with at least two,
/// and `controls` is [rows][any]. Few rows give their plain mean.
Mean controlled_mean(const Eigen::VectorXd& values, const Eigen::MatrixXd& controls);

}  // namespace infodim::ising
