// What stands for a point's seeds: their mean or, for whole numbers, whose mean no seed gave, the commonest.
#pragma once

#include <span>

#include "scaling/output.hpp"

namespace infodim::report {

struct Commonest {
  double value = scaling::undefined;  ///< The lowest, if several are as common.
  double share = scaling::undefined;
};

/// A NaN is a seed that settled on none. It counts among the seeds, but is never the commonest.
Commonest commonest(std::span<const double> values);

/// The columns of whole numbers that any of these trials was asked for, in the order of their declaration. A row of an
/// earlier release has none of them, and so was not asked.
std::vector<std::string> count_columns(const scaling::FinishedTasks& trials);

/// One point's seeds, as a figure draws them: the commonest or the mean, with its share or its error. Null if they lack
/// y.
scaling::Json summarise(const scaling::FinishedTasks& point, const std::string& y, double min_bits);

}  // namespace infodim::report
