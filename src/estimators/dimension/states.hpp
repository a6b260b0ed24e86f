// Step 4 of the readout: whether all that the views share is which of a few separate states a sample is in.
#pragma once

#include "estimators/dimension/shared_modes.hpp"

namespace infodim::dimension {

/// The number of clumps in the modes, if the views agree on the clump and share nothing within it. Otherwise 0.
int count_states(const SharedModes& modes);

}  // namespace infodim::dimension
