// Trains a study's trials: one to a thread on a CPU, and as groups on a GPU.
#pragma once

#include "base/device.hpp"
#include "estimators/neural/estimate.hpp"
#include "verdict/study.hpp"

namespace infodim::verdict {

/// In the order of study.trials. The first has its weights. `ended` is called after each, from one thread at a time.
/// Throws if any trial fails.
std::vector<Estimate> run_trials(const Study& study, const Device& device, int threads,
                                 const std::function<void(const Trial&)>& ended);

}  // namespace infodim::verdict
