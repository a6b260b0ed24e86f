// The objectives, the activation and Adam's constants, which every device shares.
#pragma once

#include <cmath>

#include "base/philox.hpp"

namespace infodim::kernels {

enum class Objective { symmetric_infonce, infonce, mine, smile };

/// Whether its estimate from n rows is at most ln n.
inline bool has_ceiling(Objective objective) { return objective <= Objective::infonce; }

/// The share of MINE's moving average that a step keeps.
inline constexpr double mine_decay = 0.9;

/// Added to the variance of a layer that is normalised.
inline constexpr double layer_norm_epsilon = 1e-5;

inline constexpr double leaky_slope = 0.01;
inline constexpr double adam_beta_1 = 0.9, adam_beta_2 = 0.999, adam_epsilon = 1e-8;

/// With both bias corrections folded in, a step is: weight -= rate * mean / (sqrt(variance) + epsilon).
struct AdamStep {
  float rate, epsilon;
};

/// Steps count from 1.
INFODIM_ANY_DEVICE AdamStep adam_step(double learning_rate, double step) {
  const double root = sqrt(1 - pow(adam_beta_2, step));
  return {static_cast<float>(learning_rate * root / (1 - pow(adam_beta_1, step))),
          static_cast<float>(adam_epsilon * root)};
}

}  // namespace infodim::kernels
