// The singular values of the embeddings' cross-covariance, and the dimensions read from them.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "base/linear_algebra.hpp"

namespace infodim {

/// Of a square matrix, descending.
inline std::vector<double> singular_values(std::span<const double> matrix) {
  const auto side = std::lround(std::sqrt(matrix.size()));
  if (side == 0) return {};
  const Eigen::VectorXd values = svd(Eigen::Map<const Eigen::MatrixXd>(matrix.data(), side, side)).values;
  return {values.begin(), values.end()};
}

/// (sum of s^power)^2 / (sum of s^(2 power)): counts the comparable singular values, softly. Power 1 gives d_eff, and
/// power 2 d_eig.
inline double participation_ratio(std::span<const double> singular_values, double power = 1) {
  double sum = 0, sum_of_squares = 0;
  for (const double value : singular_values) {
    sum += std::pow(value / singular_values[0], power);
    sum_of_squares += std::pow(value / singular_values[0], 2 * power);
  }
  return sum * sum / sum_of_squares;
}

/// exp of the entropy of s / sum of s.
inline double entropy_dimension(std::span<const double> singular_values) {
  const double total = std::accumulate(singular_values.begin(), singular_values.end(), 0.0);
  double entropy = total > 0 ? 0 : NAN;
  for (const double value : singular_values) {
    if (value > 0) entropy -= value / total * std::log(value / total);
  }
  return std::exp(entropy);
}

/// Those that reach this share of the largest.
inline double count_above(std::span<const double> singular_values, double share) {
  return std::ranges::count_if(singular_values, [&](double value) { return value >= share * singular_values[0]; });
}

}  // namespace infodim
