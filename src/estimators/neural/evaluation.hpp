// The information on many rows, as an average over blocks.
#pragma once

#include <vector>

#include "estimators/neural/critic.hpp"

namespace infodim {

/// Within this of its ceiling, InfoNCE falls well short of the truth.
inline constexpr double ceiling_margin_bits = 2;

/// The fewest blocks of at most `eval_batch` rows, with sizes that differ by one at most.
std::vector<Rows> evaluation_blocks(Rows rows, int eval_batch);

/// The blocks' estimates, weighted by size.
double information_bits(Critic& critic, Rows rows, int eval_batch);

/// The most that information_bits() can give.
double ceiling_bits(Rows rows, int eval_batch);

}  // namespace infodim
