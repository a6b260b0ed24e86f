// The critic that is best for jointly normal views. It is an augmented critic whose encoders happen to be linear, so
// all that takes a trained critic takes this one too.
#pragma once

#include <optional>

#include "estimators/neural/weights.hpp"

namespace infodim {

struct LinearCritic {
  Architecture architecture;
  Weights weights;
};

/// Of at most `kz` pairs of directions. Empty if the training rows show no linear dependence.
std::optional<LinearCritic> fit_linear_critic(const Dataset& data, int kz);

}  // namespace infodim
