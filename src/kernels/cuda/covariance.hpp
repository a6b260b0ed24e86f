// The sums behind the embeddings' cross-covariance, in double precision.
#pragma once

#include "kernels/cuda/group.hpp"

namespace infodim::kernels::cuda {

/// Adds the first `rows` outputs of these layers to Group::moments, or starts those afresh from them.
void add_moments(const Group& group, const LayerPair& embeddings, int rows, bool afresh);

}  // namespace infodim::kernels::cuda
