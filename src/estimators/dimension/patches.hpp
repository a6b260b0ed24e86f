// Step 3 of the readout: how many directions the views share within a small patch of their coordinates. A ring needs
// two coordinates, but on any arc of it one shared direction explains the other.
#pragma once

#include "estimators/dimension/paired_rows.hpp"

namespace infodim::dimension {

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

/// From a quarter of the rows down, by halves.
std::vector<PatchSize> measure_patches(const PairedRows& coordinates);

}  // namespace infodim::dimension
