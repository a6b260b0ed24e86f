// Chooses what a report says about a store's finished tasks, and computes it.
#pragma once

#include "scaling/output.hpp"

namespace infodim::report {

/// The object that the report is drawn from, for the `shown` trials among `all`. options.where picks the groups to fit,
/// which come first. If none collapses, `next` gives the advice, from the name of the result that was fitted.
scaling::Json findings(const scaling::FinishedTasks& shown, const scaling::FinishedTasks& all,
                       const scaling::Options& options, const std::function<std::string(const std::string&)>& next);

}  // namespace infodim::report
