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
  /// By column: the share of rows in which it departs from that factor, as one over the kurtosis of what is left.
  Eigen::ArrayXf flip_rate;
};

/// From all rows but `held_out`.
Links measure_links(const View& x, const View& y, Rows held_out);

}  // namespace infodim
