// What the report draws against the other settings that an experiment swept.
#pragma once

#include "scaling/output.hpp"

namespace infodim::report {

/// For each swept setting but the control and the seed, and each kind of data: lines of the trials that differ in it
/// alone. Where those are too many to read, only the ones nearest the critical point are kept; where that is unknown,
/// nearest `focus`. If they are still too many, they take several figures.
scaling::Json sweeps(const scaling::FinishedTasks& trials, const scaling::Options& options, double focus);

/// A row for each of the first points, with the means over its seeds.
scaling::Json points_table(const scaling::FinishedTasks& trials, double min_bits);

}  // namespace infodim::report
