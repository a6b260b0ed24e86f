// The objectives that a critic can be trained on, which every device shares.
#pragma once

namespace infodim::kernels {

enum class Objective { symmetric_infonce, infonce, mine, smile };

/// Whether its estimate from n rows is at most ln n.
inline bool has_ceiling(Objective objective) { return objective <= Objective::infonce; }

/// The share of MINE's moving average that a step keeps.
inline constexpr double mine_decay = 0.9;

/// Added to the variance of a layer that is normalised.
inline constexpr double layer_norm_epsilon = 1e-5;

}  // namespace infodim::kernels
