// Runs neural tasks of one shape as one group on a GPU.
#pragma once

#include <functional>
#include <span>

#include "estimators/neural/cuda/gpu_layout.hpp"
#include "experiment/methods/neural_task.hpp"

namespace infodim {

/// Of a card's free memory. The rest is for sampling.
inline constexpr double group_memory_share = 0.75;

GroupSettings group_settings(const NeuralTask& task);

/// Method::run_together, for settings that have a CUDA path.
void run_neural_group(std::span<const Values> tasks, const Device& device, const Deliver& deliver);

/// Delivers the row, or the exception as this task's failure. An interrupt and a lack of memory are passed on instead.
void deliver_outcome(const Deliver& deliver, size_t position, const std::function<Record()>& make_row);

}  // namespace infodim
