// What stands for a point's seeds, and the curves that such points make.
#pragma once

#include "scaling/trials.hpp"

namespace infodim::scaling {

struct Seeds {
  double mean, deviation, error;  ///< Of one seed, and of the mean; undefined for fewer than two.
  /// For whole numbers, whose mean no seed gave. Of several that are as common, it is the lowest. A NaN is a seed that
  /// settled on none: it counts among the seeds, but is never the commonest.
  double commonest = undefined, share = undefined;
};

Seeds summarise(std::span<const double> values);

/// One size's trials at each value of the control. They are sorted, so that the order of rows changes no result.
using TrialsByControl = std::map<double, std::multiset<double>>;

/// Each variance is pooled with two neighbours' on each side, or more if it takes more to reach 8 degrees of freedom.
/// Errors are undefined if no point has two trials, and 0 if no trials differ.
Curve average(double size, const TrialsByControl& trials);
/// Whether y is a dimension that the seeds of one point hold too little information to show, on average. To gate single
/// seeds would keep the lucky ones.
bool is_gated(const FinishedTasks& point, std::string_view y, double min_bits);

/// y against the control for each size from options.min_size, over the points that have it and are not gated.
Curves curves_of(const FinishedTasks& trials, std::string_view y, const Options& options = {});

/// The lowest of the trials' ceilings on y; undefined unless y is a critic's information.
double ceiling_of(const FinishedTasks& trials, std::string_view y);

}  // namespace infodim::scaling
