// What the report draws against temperature: a section for each group of trials.
#pragma once

#include "scaling/output.hpp"

namespace infodim::report {

/// Each result against T, with ceilings, peaks, crossings and example trials. The exact information is taken from
/// `all`. Peaks' positions are extrapolated with `nu_value`, and sizes below options.min_size left out of them.
scaling::Json section(const scaling::Group& group, const scaling::FinishedTasks& all, const scaling::Options& options,
                      double nu_value);

}  // namespace infodim::report
