// Removes what the clock alone predicts of a recording: its slow drift, or its mean response in a trial.
#pragma once

#include "data/recordings/pairs.hpp"

namespace infodim {

/// Subtracts from each column a broken line of up to 20 pieces. A spread that drifts is evened out too.
void detrend(Pairs& pairs);

/// Subtracts from each row the mean, over the trials of its condition, of the rows at its place in a trial. Where what
/// is given forms no conditions, the response may still depend on it, so that place is given too. Throws BadInput
/// without trials.
void remove_mean_response(Pairs& pairs);

}  // namespace infodim
