// Turns a task's settings into Markov chains, and runs them.
#pragma once

#include <span>
#include <vector>

#include "base/device.hpp"
#include "kernels/chain.hpp"
#include "lattice/sampling.hpp"

namespace infodim::lattice {

/// A chain with this lattice, temperature and key, and nothing else set.
kernels::Chain chain_at(const Settings& settings, Key key);

struct PlannedChain {
  int first_row;  ///< Of the samples that it makes.
  kernels::Chain chain;
};

/// Enough chains to fill a GPU, yet long enough that burn-in costs under a tenth.
inline constexpr int samples_per_chain = 100;

/// The chains of the samples from `first` to before `end`, their outputs not yet set. One starts at `first`, and one at
/// each multiple of samples_per_chain.
std::vector<PlannedChain> plan_chains(const Settings& settings, double seed, const Spacing& spacing, int first,
                                      int end);

/// Those of all the task's samples. None straddles the start of the held-out ones.
std::vector<PlannedChain> plan_chains(const Settings& settings, double seed, int held_out, const Spacing& spacing);

/// Fills the chains' outputs, which are in the host's memory.
void run_chains(Sampler sampler, std::span<const kernels::Chain> chains, const Device& device);

}  // namespace infodim::lattice
