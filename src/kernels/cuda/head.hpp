// The hybrid critic's head and the symmetric InfoNCE loss of a group, fused as in cpu/head.hpp, and all in fp32.
// `halves` are the layers whose outputs are A and B.
#pragma once

#include "kernels/cuda/group.hpp"

namespace infodim::kernels::cuda {

/// Adds `weight` times the estimate from the first n rows of the outputs to Group::nats. Stores no scores.
void head_information(const Group& group, const LayerPair& halves, int n, double weight);

/// The deltas of A and B for a batch, the terms of the gradient of w, and this step's Group::step_nats.
void head_gradient(const Group& group, const LayerPair& halves);

}  // namespace infodim::kernels::cuda
