// Runs the Markov chains of a formula, on the host.
#pragma once

#include "lattice/sampling.hpp"

namespace infodim::lattice {

/// Under `probe`, a sample's magnetisation also holds its order in the ground state's cell, which may be slower.
enum class Recorded { probe, totals, spins };

/// Of each chain, it takes the key, the id and the numbers of sweeps and samples. Those with an even place start from
/// the best periodic state that annealing finds, or from a uniform one, and the others from random spins.
Samples run_formula(const Settings& settings, std::span<const kernels::Chain> chains, Recorded recorded);

/// Throws NotEquilibrated if one of these chains has an energy of its own, as in a metastable state.
void check_agreement(const Samples& samples, std::span<const kernels::Chain> chains);

struct NotEquilibrated : std::runtime_error {
  explicit NotEquilibrated(const std::string& finding)
      : runtime_error("the chains do not equilibrate: " + finding +
                      ", as at a strong first order or under frustration. Use a smaller L, or raise longest_time") {}
};

}  // namespace infodim::lattice
