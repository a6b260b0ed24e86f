// The samplers on one core. Each fills the chain's outputs; see kernels/chain.hpp for their definition.
#pragma once

#include "kernels/chain.hpp"

namespace infodim::kernels::cpu {

void swendsen_wang(const Chain& chain);
void metropolis(const Chain& chain);

/// The definition, one site at a time with a textbook union-find, for tests and benchmarks.
void plain_swendsen_wang(const Chain& chain);
void plain_metropolis(const Chain& chain);

}  // namespace infodim::kernels::cpu
