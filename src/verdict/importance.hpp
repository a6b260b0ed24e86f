// Which columns the information passes through: how much of it each fold's critic loses when a column's held-out values
// are shuffled.
#pragma once

#include "verdict/run_trials.hpp"

namespace infodim::verdict {

struct Importance {
  double share = 0, error = 0;  ///< Of the sum of the losses in its view.
  double bits = 0;              ///< The loss itself.
};

/// For each column of the two recordings. Empty for images, for halves, for more than 1,000 columns in all, and without
/// the weights of a tuned critic.
std::array<std::vector<Importance>, 2> importance_of(const Study& study, std::span<const Estimate> estimates,
                                                     int threads);

}  // namespace infodim::verdict
