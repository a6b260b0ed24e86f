// Chooses what a report says about a store's finished tasks, and computes it.
#pragma once

#include "scaling/output.hpp"

namespace infodim::scaling {

/// The object {fits, sections, sweeps, notes, min_bits, critical_temperature} for the `shown` trials, among `all`.
/// options.where picks the groups to fit, which come first.
Json findings(const Trials& shown, const Trials& all, const Options& options);

}  // namespace infodim::scaling
