// How a critic is built and trained on a user's recordings unless told otherwise, by `estimate` and by `source: file`.
#pragma once

#include "data/recordings/pairs.hpp"

namespace infodim {

/// One part in so many is held out.
inline constexpr int held_out_parts = 5;

/// Where they differ from the paper's. Some are auto_value.
Values recording_defaults();

/// What takes their place if the views are the past and the future of a film; otherwise nothing.
Values frame_defaults(const Pairs& pairs);

/// The same settings, with a number that suits so many training rows in the place of each auto_value.
Values with_schedule(Values settings, int train_rows);

}  // namespace infodim
