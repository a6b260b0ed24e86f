// How strongly each pair of binary columns is linked. X's columns are numbered first, then Y's.
#pragma once

#include <Eigen/Core>

#include "data/dataset.hpp"

namespace infodim {

struct Links {
  int rows = 0;                 ///< Those that were read.
  Eigen::MatrixXf correlation;  ///< 0 for a constant column.
  /// In standard errors: the evidence that a pair agrees beyond what the columns' leading common factor explains.
  /// In an ordered system that factor correlates all pairs alike, and would hide which are close.
  Eigen::MatrixXf evidence;
  /// The error from pairs of X and Y that depart from that factor together too rarely to be learnt.
  double rare_nats = 0;
};

/// From all rows but `held_out`.
Links measure_links(const View& x, const View& y, Rows held_out);

}  // namespace infodim
