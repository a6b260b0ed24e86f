// A critic with its whole step written by hand for one CPU core: no autograd, and no allocation.
#pragma once

#include <memory>

#include "estimators/neural/critic.hpp"

namespace infodim {

/// It covers every architecture in which no matrix multiplies each pair.
inline bool has_tuned_path(const Architecture& architecture) {
  return architecture.critic != CriticKind::concatenated && architecture.head_depth == 1;
}

/// `data` must outlive the critic.
std::unique_ptr<Critic> make_tuned_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial);

}  // namespace infodim
