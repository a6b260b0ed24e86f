// Turns a task's settings into Markov chains, and runs them.
#pragma once

#include <span>
#include <vector>

#include "base/device.hpp"
#include "kernels/chain.hpp"
#include "lattice/ising/sampling.hpp"

namespace infodim::ising {

/// A chain with this lattice, temperature and key, and nothing else set.
kernels::Chain chain_at(const Settings& settings, Key key);

struct PlannedChain {
  int first_row;  ///< Of the samples that it makes.
  kernels::Chain chain;
};

/// The chains of a task's N samples, their outputs not yet set. None straddles the start of the held-out rows.
std::vector<PlannedChain> plan_chains(const Settings& settings, double seed, int held_out, const Spacing& spacing);

/// Fills the chains' outputs, which are in the host's memory.
void run_chains(Sampler sampler, std::span<const kernels::Chain> chains, const Device& device);

}  // namespace infodim::ising
