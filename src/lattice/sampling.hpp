// Independent equilibrium configurations from many Markov chains, and their thermodynamic observables.
#pragma once

#include <cstdint>
#include <vector>

#include "base/device.hpp"
#include "base/value.hpp"
#include "lattice/settings.hpp"

namespace infodim::lattice {

struct Spacing {
  double autocorrelation_sweeps = 0;  ///< The integrated time: 1/2 for independent sweeps.
  int sweeps = 1;                     ///< Between two samples of a chain.
  int burn_in = 0;                    ///< Before its first sample.
};

struct Samples {
  int words = 0;                  ///< Of one configuration.
  std::vector<uint64_t> spins;    ///< [samples][words]. Bit b is bit b % 64 of word b / 64; see kernels/chain.hpp.
  std::vector<int32_t> energies;  ///< [samples]
  std::vector<int32_t> magnetisations;  ///< [samples]
  Spacing spacing;

  /// +1 or -1. With two states, bit s is the spin of site s.
  int spin(size_t sample, unsigned bit) const {
    return static_cast<int>(spins[sample * words + bit / 64] >> (bit % 64) & 1) * 2 - 1;
  }
};

/// Samples::words.
int words_of(const Settings& settings);

enum class Keep { totals, spins };

/// Draws all the task's configurations. No chain has samples both among the last `held_out` and before them.
Samples sample(const Settings& settings, double seed, int held_out, Keep keep, const Device& device = {});

/// Draws those from `first` to before `end`, with their spins, from chains of their own.
Samples sample_part(const Settings& settings, double seed, const Spacing& spacing, int first, int end,
                    const Device& device);

/// Those that every simulated lattice stores.
const std::vector<Quantity>& observable_columns();

/// A value for each of those columns. Needs the samples' totals, not their spins.
Values observables(const Samples& samples, const Settings& settings);

}  // namespace infodim::lattice
