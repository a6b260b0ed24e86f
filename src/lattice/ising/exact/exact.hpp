// The true information between the views of the noiseless lattice: enumerated where that is possible, and otherwise
// averaged over samples whose own values are exact.
#pragma once

#include "base/value.hpp"
#include "lattice/models.hpp"

namespace infodim::ising {

struct Exact {
  double mi_bits = 0;
  double mi_error_bits = 0;  ///< The standard error; 0 where the information needed no samples.
  /// Of observable_columns(). The energy and the specific heat are exact, and so are the rest if enumerated.
  Values observables;
};

struct ExactCost {
  double seconds = 0;  ///< Roughly, on one core.
  double bytes = 0;
};

/// Throws BadSetting if no exact method covers these settings.
ExactCost exact_cost(const Settings& settings);

/// Reads L, T, split and N alone.
Exact exact(const Settings& settings, double seed);

}  // namespace infodim::ising
