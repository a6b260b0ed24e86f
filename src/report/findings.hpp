// Chooses what a report says about a store's finished tasks, and computes it.
#pragma once

#include "scaling/output.hpp"

namespace infodim::scaling {

/// The object that the report is drawn from, for the `shown` trials among `all`.
/// options.where picks the groups to fit, which come first.
Json findings(const FinishedTasks& shown, const FinishedTasks& all, const Options& options);

}  // namespace infodim::scaling
