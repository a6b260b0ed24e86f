// The samplers on a GPU, one chain to a block; see kernels/chain.hpp for their definition.
#pragma once

#include <span>

#include "kernels/chain.hpp"

namespace infodim::kernels::cuda {

// Each fills the chains' outputs, which are in the GPU's memory, and waits for that. Lattices may differ in shape.
void swendsen_wang(std::span<const Chain> chains);
void metropolis(std::span<const Chain> chains);

}  // namespace infodim::kernels::cuda
