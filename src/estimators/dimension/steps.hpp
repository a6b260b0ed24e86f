// The four steps of the readout, each in the file of its name, and the statistics that they share.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "estimators/matrices.hpp"

namespace infodim::dimension {

/// The same samples as each view sees them. Within the training rows, and the held-out ones, the order is random.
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

/// A mode is reported from so many standard errors, and is looked at from fewer.
inline constexpr double mode_sigmas = 3, faint_sigmas = 2;

/// In the order of their correlations on the training rows, faint ones included.
struct SharedModes {
  std::array<Eigen::RowVectorXd, 2> centres;  ///< Of the embeddings.
  std::array<Points, 2> maps;                 ///< From a centred embedding to the modes, [kz][modes].
  PairedRows values;                          ///< Each has unit variance.
  std::vector<double> training_correlations;
  std::vector<Agreement> held_out;
};

/// Step 1: the pairs of directions in the two embeddings that correlate on held-out rows.
SharedModes shared_modes(PairedRows embeddings);

inline constexpr double coordinate_sigmas = 4;

/// The least held-out covariance, beyond what the earlier coordinates explain, that makes a new one.
inline constexpr double least_new_covariance = 0.1;

struct Coordinates {
  Points axes;                       ///< [modes][coordinates], the same for both views.
  std::vector<double> correlations;  ///< Held-out.
  bool may_be_more = false;          ///< Whether a further one fell just short of being certain.
};

/// Step 2: the few combinations of modes of which all the others are functions, or harmonics.
Coordinates choose_coordinates(const SharedModes& modes, int most);

/// What is left within patches once `d` directions have explained what they can, as medians over the patches. The first
/// two are summed over the other directions, and divided by the mean variance along the d.
struct Remainder {
  double covariance;   ///< Between the views. Noise has none, and curvature has little in a small patch.
  double variance;     ///< In the view by which the patch was chosen.
  double correlation;  ///< Between the views, along the last of the d directions.
  int rows;            ///< That were taken of each patch.
};

struct PatchSize {
  int rows;
  std::vector<Remainder> remainders;  ///< For d = 1, 2, ..., as far as the rows allow, and short of the coordinates.
  double slope;                       ///< Of the one view on the other, which is 0 inside a state.
  double slope_error;
};

/// Step 3: how many directions the views share within a patch, from a quarter of the rows down, by halves. A ring needs
/// two coordinates, but on any arc of it one shared direction explains the other.
std::vector<PatchSize> measure_patches(const PairedRows& coordinates);

/// Step 4: the number of clumps in the modes, if the views agree on the clump and share nothing within it. Otherwise 0.
int count_states(const SharedModes& modes);

}  // namespace infodim::dimension
