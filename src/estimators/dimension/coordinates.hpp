// Step 2 of the readout: the few combinations of modes of which all the others are functions, or harmonics.
#pragma once

#include "estimators/dimension/shared_modes.hpp"

namespace infodim::dimension {

inline constexpr double coordinate_sigmas = 4;

/// The least held-out covariance, beyond what the earlier coordinates explain, that makes a new one.
inline constexpr double least_new_covariance = 0.1;

struct Coordinates {
  Points axes;                       ///< [modes][coordinates], the same for both views.
  std::vector<double> correlations;  ///< Held-out.
  bool may_be_more = false;          ///< Whether a further one fell just short of being certain.
};

Coordinates choose_coordinates(const SharedModes& modes, int most);

}  // namespace infodim::dimension
