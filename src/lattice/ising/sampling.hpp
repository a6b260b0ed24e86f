// Independent equilibrium configurations, from many Markov chains whose spacing is measured in a pilot.
#pragma once

#include <cstdint>
#include <vector>

#include "base/device.hpp"
#include "lattice/ising/settings.hpp"

namespace infodim::ising {

struct Spacing {
  double autocorrelation_sweeps = 0;  ///< The integrated time: 1/2 for independent sweeps.
  int sweeps = 1;                     ///< Between two samples of a chain.
  int burn_in = 0;                    ///< Before its first sample.
};

struct Samples {
  int L = 0;
  std::vector<uint64_t> spins;          ///< [N][words()]. Site s is bit s % 64 of word s / 64; set means +1.
  std::vector<int32_t> energies;        ///< [N]: minus the sum of the bonds' products.
  std::vector<int32_t> magnetisations;  ///< [N]: the sum of the spins.
  Spacing spacing;

  int words() const { return (L * L + 63) / 64; }
  int spin(size_t sample, int site) const {
    return static_cast<int>(spins[sample * words() + site / 64] >> (site % 64) & 1) * 2 - 1;
  }
};

enum class Keep { totals, spins };

/// Draws settings.N configurations. No chain has samples both among the last `held_out` and before them.
Samples sample(const Settings& settings, double seed, int held_out, Keep keep, const Device& device = {});

}  // namespace infodim::ising
