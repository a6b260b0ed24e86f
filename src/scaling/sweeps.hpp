// What the report draws against the other settings that an experiment swept.
#pragma once

#include "scaling/output.hpp"

namespace infodim::scaling {

/// For each swept setting but T and the seed: lines of the trials that differ in it alone. Where those are too many to
/// read, only the ones at the temperature nearest to `focus` are kept.
Json sweeps(const Trials& trials, double min_bits, double focus);

}  // namespace infodim::scaling
