// Runs neural tasks together where the CUDA kernels do not, as teams in LibTorch.
#pragma once

#include <span>

#include "estimators/neural/trainer.hpp"
#include "experiment/method.hpp"

namespace infodim {

inline constexpr size_t most_members = 64;  ///< Every member's samples are held at once.

/// Delivers each member's row. `positions` and `data` are by member.
Conclude delivering(std::span<const Values> tasks, const std::vector<size_t>& positions,
                    const std::vector<const Dataset*>& data, const Deliver& deliver);

/// Finite tasks of one shape, as batched models.
void run_in_teams(std::span<const Values> tasks, const Device& device, const Deliver& deliver);

}  // namespace infodim
