// Runs neural tasks on fresh data, with each seed's stream drawn once for all that learn from it.
#pragma once

#include <span>

#include "experiment/method.hpp"

namespace infodim {

/// The tasks agree in Needs::shared_samples. On a GPU, those that differ only in their seed form one batched model.
void run_fresh(std::span<const Values> tasks, const Device& device, const Deliver& deliver);

}  // namespace infodim
