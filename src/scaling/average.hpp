// Means over seeds, with error bars that stay usable when the seeds are few.
#pragma once

#include <map>

#include "scaling/curves.hpp"

namespace infodim::scaling {

/// One size's trials at each value of the control.
using TrialsByControl = std::map<double, std::vector<double>>;

/// Each variance is pooled with two neighbours' on each side, or more if it takes more to reach 8 degrees of freedom.
/// Errors are undefined if no point has two trials, and 0 if no trials differ.
Curve average(double size, const TrialsByControl& trials);

}  // namespace infodim::scaling
