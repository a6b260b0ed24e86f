// Runs neural tasks together where the CUDA kernels do not: on shared streams of fresh data, or as teams in LibTorch.
#pragma once

#include <span>

#include "experiment/method.hpp"

namespace infodim {

/// The tasks agree in Needs::shared_samples. On a GPU, those that differ only in their seed form one batched model.
void run_fresh(std::span<const Values> tasks, const Device& device, const Deliver& deliver);

/// Finite tasks of one shape, as batched models.
void run_in_teams(std::span<const Values> tasks, const Device& device, const Deliver& deliver);

}  // namespace infodim
