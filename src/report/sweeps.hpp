// What the report draws against the other settings that an experiment swept.
#pragma once

#include "scaling/output.hpp"

namespace infodim::scaling {

/// For each swept setting but T and the seed, and each kind of data: lines of the trials that differ in it alone. Where
/// those are too many to read, only the ones at the temperature nearest to `focus` are kept.
Json sweeps(const FinishedTasks& trials, const Options& options, double focus);

/// A row for each of the first points, with the means over its seeds.
Json points_table(const FinishedTasks& trials, double min_bits);

}  // namespace infodim::scaling
