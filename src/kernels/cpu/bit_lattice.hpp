// A periodic lattice as strings of bits, whose neighbours come 64 at a time; and the loop of a chain.
#pragma once

#include <algorithm>
#include <array>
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

/// Plane p holds bit p of every site's state, so two states take one plane.
template <int axis_count, int planes>
class BitLattice {
 public:
  /// A site in `last` has its next neighbour in `first`, `around` sites earlier.
  struct Axis {
    int stride, around;
    std::vector<uint64_t> first, last;
  };

  /// All in state 1.
  explicit BitLattice(const Chain& chain)
      : sites(sites_of(chain)),
        words((sites + 63) / 64),
        valid(stripes(0, sites, sites)),
        twice_words_(2 * words + 2),
        twice_(planes * twice_words_) {
    for (int axis = 0; axis < axis_count; ++axis) {
      const int stride = stride_of(chain, axis), period = stride_of(chain, axis + 1);
      axes[axis] = {stride, period - stride, stripes(0, stride, period), stripes(period - stride, stride, period)};
    }
    spins = valid;
    spins.resize(planes * words);
    refresh();
  }

  /// Call after changing `spins`, and before asking for neighbours.
  void refresh() {
    for (int plane = 0; plane < planes; ++plane) {
      const uint64_t* own = &spins[plane * words];
      std::copy_n(own, words, &twice_[plane * twice_words_]);
      uint64_t* second = &twice_[plane * twice_words_ + sites / 64];
      if (sites % 64 == 0) *second = 0;
      for (int w = 0; w < words; ++w) {
        second[w] |= own[w] << (sites % 64);
        second[w + 1] = own[w] >> 1 >> (63 - sites % 64);
      }
    }
  }

  // The neighbours of the sites in word w. Bits beyond the lattice are arbitrary.
  uint64_t next(int along, int w, int plane = 0) const {
    const Axis& axis = axes[along];
    if (along == axis_count - 1) return ahead(plane, w, axis.stride);
    return (ahead(plane, w, axis.stride) & ~axis.last[w]) | (ahead(plane, w, sites - axis.around) & axis.last[w]);
  }
  uint64_t previous(int along, int w) const {
    const Axis& axis = axes[along];
    if (along == axis_count - 1) return ahead(0, w, axis.around);
    return (ahead(0, w, sites - axis.stride) & ~axis.first[w]) | (ahead(0, w, axis.around) & axis.first[w]);
  }

  /// The sites of word w whose state differs from the next one's.
  uint64_t unlike(int axis, int w) const {
    uint64_t bits = spins[w] ^ next(axis, w);
    for (int plane = 1; plane < planes; ++plane) bits |= spins[plane * words + w] ^ next(axis, w, plane);
    return bits & valid[w];
  }

  void record(const Chain& chain, size_t sample) const {
    int unlike_bonds = 0;
    for (int axis = 0; axis < axis_count; ++axis) {
      for (int w = 0; w < words; ++w) unlike_bonds += std::popcount(unlike(axis, w));
    }
    chain.energies[sample] = chain.unlike_cost * unlike_bonds - chain.axes * sites;
    uint64_t* shown = chain.spins ? chain.spins + sample * words_of(chain) : nullptr;
    chain.magnetisations[sample] = planes == 1 ? show_spins(mirrored(chain, sample), shown) : show_states(chain, shown);
  }

  const int sites, words;
  std::vector<uint64_t> valid;
  std::vector<uint64_t> spins;  ///< [planes][words]
  std::array<Axis, axis_count> axes;

 private:
  std::vector<uint64_t> stripes(int first, int width, int period) const {
    std::vector<uint64_t> bits(words);
    for (; first < sites; first += period) {
      for (int site = first; site < first + width; ++site) bits[site / 64] |= uint64_t{1} << (site % 64);
    }
    return bits;
  }

  uint64_t ahead(int plane, int w, int distance) const {
    return window(&twice_[plane * twice_words_], 64 * w + distance);
  }

  // These two return the magnetisation.
  int show_spins(bool mirror, uint64_t* shown) const {
    int ups = 0;
    for (int w = 0; w < words; ++w) {
      const uint64_t up = (mirror ? ~spins[w] : spins[w]) & valid[w];
      ups += std::popcount(up);
      if (shown) shown[w] = up;
    }
    return 2 * ups - sites;
  }

  int show_states(const Chain& chain, uint64_t* shown) const {
    if (shown) std::fill_n(shown, words_of(chain), 0);
    int commonest = 0;
    for (int state = 0; state < chain.states; ++state) {
      int count = 0;
      for (int w = 0; w < words; ++w) {
        uint64_t holds = valid[w];
        for (int p = 0; p < planes; ++p) holds &= (state >> p & 1) != 0 ? spins[p * words + w] : ~spins[p * words + w];
        count += std::popcount(holds);
        for (; shown && holds != 0; holds &= holds - 1) {
          const unsigned bit = (64 * w + std::countr_zero(holds)) * chain.states + state;
          shown[bit / 64] |= uint64_t{1} << (bit % 64);
        }
      }
      commonest = std::max(commonest, count);
    }
    return chain.states * commonest - sites;
  }

  const int twice_words_;
  std::vector<uint64_t> twice_;  ///< Each plane twice over, so that wrapping around is reading on.
};

/// `update(sweep)` makes one sweep, and leaves the lattice refreshed.
void run_chain(const Chain& chain, const auto& lattice, const auto& update) {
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
