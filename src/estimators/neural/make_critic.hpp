// New critics, with their data's own initial weights, on the fastest path that covers them. The data must outlive them.
#pragma once

#include "base/device.hpp"
#include "estimators/neural/critic.hpp"

namespace infodim {

/// For one CPU core.
std::unique_ptr<Critic> make_critic(const Dataset& data, const Architecture& architecture, const Training& training);

/// One batched model in LibTorch, with a member for each dataset.
Team make_team(std::span<const Dataset* const> data, const Architecture& architecture, const Training& training,
               const Device& device);

}  // namespace infodim
