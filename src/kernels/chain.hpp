// One Markov chain of the Ising model, and the random bits that define it. Every device computes this same function
// of the key, with integers alone, so all give the same spins.
#pragma once

#include <cstdint>

#include "base/philox.hpp"

namespace infodim::kernels {

/// Starts all up, runs `burn_in` sweeps, then records a sample after every `spacing` more. Sweeps count from 0.
/// Each recorded sample is turned over as a whole, or not, at random: that is a symmetry of the model, and removes
/// the slowest mode of local updates.
struct Chain {
  Key key;
  uint32_t id = 0;
  int L = 0;
  int burn_in = 0, spacing = 1, samples = 0;

  /// Swendsen-Wang: the bond between two equal spins is open unless its word is below `cut` = 2^32 exp(-2/T).
  /// A cluster turns over if the flip bit of its smallest site is set.
  uint32_t cut = 0;
  /// Metropolis: a spin with k unlike neighbours flips if k > 2, or if its word is below accept[k]. With k = 2 the
  /// chance is a half, since certainty would let a sweep in fixed order cycle. Sites go in order of colour().
  uint32_t accept[3] = {0, 0, 0};

  // Outputs, a row per sample.
  uint64_t* spins = nullptr;  ///< [samples][(L * L + 63) / 64], unused bits clear; null if not wanted.
  int32_t* energies = nullptr;
  int32_t* magnetisations = nullptr;
};

/// The last word of a counter.
enum class Draw : uint32_t { right_bond, down_bond, flip, metropolis, mirror };

/// One Philox call serves four sites 16 apart, so that 16 calls side by side fill one 64-bit word of the lattice.
INFODIM_ANY_DEVICE uint32_t site_word(const Chain& chain, uint32_t sweep, Draw draw, uint32_t site) {
  const Words counter = {{site / 64 * 16 + site % 16, sweep, chain.id, static_cast<uint32_t>(draw)}};
  return philox(chain.key, counter).word[site / 16 % 4];
}

/// The flip bits of the sites from 128 * block on, least significant first.
INFODIM_ANY_DEVICE Words flip_bits(const Chain& chain, uint32_t sweep, uint32_t block) {
  return philox(chain.key, {{block, sweep, chain.id, static_cast<uint32_t>(Draw::flip)}});
}

INFODIM_ANY_DEVICE bool mirrored(const Chain& chain, uint32_t sample) {
  return (philox(chain.key, {{0, sample, chain.id, static_cast<uint32_t>(Draw::mirror)}}).word[0] & 1) != 0;
}

/// Neighbours never share a colour. An odd ring needs three: its last site would match its first.
INFODIM_ANY_DEVICE int colour(int L, int row, int column) {
  if (L % 2 == 0) return (row + column) % 2;
  return ((row == L - 1 ? 2 : row % 2) + (column == L - 1 ? 2 : column % 2)) % 3;
}

}  // namespace infodim::kernels
