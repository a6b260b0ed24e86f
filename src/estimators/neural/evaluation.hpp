// What a critic shows on many rows: the information, as an average over blocks, and the covariance of its embeddings.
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

/// The centred cross-covariance of the two embeddings of these rows, [kz][kz], summed in double precision.
std::vector<double> cross_covariance(Critic& critic, Rows rows);

}  // namespace infodim
