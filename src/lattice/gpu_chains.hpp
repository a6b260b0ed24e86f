// Runs Markov chains on the calling thread's GPU, once that has shown that it gives the CPU's spins.
#pragma once

#include <span>

#include "kernels/chain.hpp"
#include "lattice/settings.hpp"

namespace infodim::lattice {

/// Runs a few short chains on both devices, and throws unless they agree bit for bit. The functions below call it
/// the first time that a process uses them.
void check_gpu_sampler();

/// Fills the chains' outputs, which are in the GPU's memory.
void run_chains_within_gpu(Sampler sampler, std::span<const kernels::Chain> chains);

/// Likewise, for outputs in the host's memory.
void run_chains_on_gpu(Sampler sampler, std::span<const kernels::Chain> chains);

}  // namespace infodim::lattice
