// The same samples as each view sees them, and the statistics that every step of the readout takes of them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "estimators/matrices.hpp"

namespace infodim::dimension {

/// Within the training rows, and within the held-out ones, the order is random.
struct PairedRows {
  std::array<Points, 2> views;
  int train_rows = 0;
  std::vector<int> stretches;  ///< Of each row, as in Dataset, but counted from 0 and never empty.

  int rows() const { return static_cast<int>(views[0].rows()); }
  int columns() const { return static_cast<int>(views[0].cols()); }
  int held_rows() const { return rows() - train_rows; }

  /// Each view times its map, [columns][new columns].
  PairedRows mapped(const std::array<Points, 2>& maps) const;
};

/// Maps to the canonical variates of centred rows, strongest first. `ridges` are added to each view's variances.
std::array<Points, 2> canonical_maps(const PointRows& x, const PointRows& y, std::array<double, 2> ridges);

/// Values this many standard deviations out count as no farther, so that a few rows cannot decide a correlation.
inline constexpr double farthest_value = 3;

struct Agreement {
  double covariance = 0, correlation = 0;
  double error = 1;  ///< Of atanh(correlation), were the two independent.

  double sigmas() const;
};

/// Of two columns on the scale of unit variance. Rows of one stretch count as one, as far as they are alike in both.
Agreement agreement(const Eigen::VectorXd& x, const Eigen::VectorXd& y, std::span<const int> stretches);

/// The upper one of an even count.
double median(std::vector<double> values);

}  // namespace infodim::dimension
