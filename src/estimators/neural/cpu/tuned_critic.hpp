// A critic with its whole step written by hand for one CPU core: no autograd, and no allocation.
#pragma once

#include <memory>

#include "estimators/neural/critic.hpp"

namespace infodim {

/// It covers every architecture in which no matrix multiplies each pair. `data` must outlive the critic.
std::unique_ptr<Critic> make_tuned_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial);

}  // namespace infodim
