// A periodic lattice of spins as one string of bits, whose neighbours come 64 at a time; and the loop of a chain.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "base/interrupt.hpp"
#include "kernels/chain.hpp"

namespace infodim::kernels::cpu {

/// The 64 bits from bit `first` on. Reads one word past them.
inline uint64_t window(const uint64_t* bits, unsigned first) {
  return bits[first / 64] >> (first % 64) | bits[first / 64 + 1] << 1 << (63 - first % 64);
}

class BitLattice {
 public:
  /// All up.
  explicit BitLattice(int side) : L(side), sites(L * L), words((sites + 63) / 64), twice_(2 * words + 2) {
    spins = valid = mask([](int, int) { return true; });
    first_column = mask([](int, int column) { return column == 0; });
    last_column = mask([&](int, int column) { return column == L - 1; });
    refresh();
  }

  /// The sites whose (row, column) pass the test.
  std::vector<uint64_t> mask(const auto& test) const {
    std::vector<uint64_t> bits(words);
    for (int row = 0, site = 0; row < L; ++row) {
      for (int column = 0; column < L; ++column, ++site) bits[site / 64] |= uint64_t{test(row, column)} << (site % 64);
    }
    return bits;
  }

  /// Call after changing `spins`, and before asking for neighbours.
  void refresh() {
    std::ranges::copy(spins, twice_.begin());
    uint64_t* second = &twice_[sites / 64];
    if (sites % 64 == 0) *second = 0;
    for (int w = 0; w < words; ++w) {
      second[w] |= spins[w] << (sites % 64);
      second[w + 1] = spins[w] >> 1 >> (63 - sites % 64);
    }
  }

  // The neighbours of the sites in word w. Bits beyond the lattice are arbitrary.
  uint64_t down(int w) const { return ahead(w, L); }
  uint64_t up(int w) const { return ahead(w, sites - L); }
  uint64_t right(int w) const { return (ahead(w, 1) & ~last_column[w]) | (ahead(w, sites + 1 - L) & last_column[w]); }
  uint64_t left(int w) const { return (ahead(w, sites - 1) & ~first_column[w]) | (ahead(w, L - 1) & first_column[w]); }

  void record(const Chain& chain, size_t sample) const {
    const uint64_t mirror = mirrored(chain, sample) ? ~uint64_t{0} : 0;
    int unlike_bonds = 0, ups = 0;
    for (int w = 0; w < words; ++w) {
      const uint64_t shown = (spins[w] ^ mirror) & valid[w];
      unlike_bonds += std::popcount((spins[w] ^ right(w)) & valid[w]) + std::popcount((spins[w] ^ down(w)) & valid[w]);
      ups += std::popcount(shown);
      if (chain.spins) chain.spins[sample * words + w] = shown;
    }
    chain.energies[sample] = 2 * unlike_bonds - 2 * sites;
    chain.magnetisations[sample] = 2 * ups - sites;
  }

  const int L, sites, words;
  std::vector<uint64_t> spins, valid, first_column, last_column;

 private:
  uint64_t ahead(int w, int distance) const { return window(twice_.data(), 64 * w + distance); }

  std::vector<uint64_t> twice_;  ///< The spins twice over, so that wrapping around is reading on.
};

/// `update(sweep)` makes one sweep, and leaves the lattice refreshed.
void run_chain(const Chain& chain, const BitLattice& lattice, const auto& update) {
  uint32_t sweep = 0;
  for (int sample = 0; sample < chain.samples; ++sample) {
    for (int left = chain.spacing + (sample == 0 ? chain.burn_in : 0); left > 0; --left) {
      throw_if_interrupted();
      update(sweep++);
    }
    lattice.record(chain, sample);
  }
}

}  // namespace infodim::kernels::cpu
