// Swendsen-Wang sweeps. Bonds are drawn 64 at a time, and the union-find works on runs: stretches of a row that open
// bonds already join. Runs are numbered in the order of their first sites, so a cluster's smallest run holds its
// smallest site.
#include <numeric>

#include "kernels/cpu/bit_lattice.hpp"
#include "kernels/cpu/sampler.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/swendsen_wang.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/site_words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace infodim::kernels::cpu::HWY_NAMESPACE {

class Clusters {
 public:
  explicit Clusters(BitLattice& lattice)
      : lattice_(lattice),
        right_(lattice.words),
        down_(lattice.words),
        starts_(lattice.words + 1),
        runs_before_(lattice.words + 1),
        parent_(lattice.sites),
        flips_(lattice.sites + 64),
        last_row_(lattice.mask([&](int row, int) { return row == lattice.L - 1; })) {}

  void sweep(const Chain& chain, uint32_t sweep) {
    draw_bonds(chain, sweep);
    join_rows();
    join_seams();
    flip(chain, sweep);
    lattice_.refresh();
  }

 private:
  void draw_bonds(const Chain& chain, uint32_t sweep) {
    uint64_t carry = 0;
    for (int w = 0; w < lattice_.words; ++w) {
      const uint64_t spins = lattice_.spins[w], valid = lattice_.valid[w];
      const uint64_t right_cut = words_below<1>(chain, sweep, Draw::right_bond, w, {chain.cut})[0];
      const uint64_t down_cut = words_below<1>(chain, sweep, Draw::down_bond, w, {chain.cut})[0];
      right_[w] = valid & ~((spins ^ lattice_.right(w)) | right_cut);
      down_[w] = valid & ~((spins ^ lattice_.down(w)) | down_cut);
      starts_[w] = (valid & ~(right_[w] << 1 | carry)) | lattice_.first_column[w];
      carry = right_[w] >> 63;
      runs_before_[w + 1] = runs_before_[w] + std::popcount(starts_[w]);
    }
    std::iota(parent_.begin(), parent_.begin() + runs_before_.back(), 0);
  }

  uint32_t run_of(unsigned site) const {
    return runs_before_[site / 64] + std::popcount(starts_[site / 64] << (63 - site % 64)) - 1;
  }

  /// Trees stay so flat that a fixed number of hops nearly always reaches the root, without a branch to mispredict.
  HWY_INLINE static void join(uint32_t* parent, uint32_t upper, uint32_t lower) {
    uint32_t a = parent[parent[upper]], b = parent[lower];
    while (HWY_UNLIKELY(((parent[a] ^ a) | (parent[b] ^ b)) != 0)) {
      a = parent[a] = parent[parent[a]];
      b = parent[b] = parent[parent[b]];
    }
    parent[a] = parent[b] = parent[lower] = std::min(a, b);
  }

  void join_rows() {
    uint32_t* parent = parent_.data();
    uint32_t lower_before = runs_before_[lattice_.L / 64] - 1 +
                            std::popcount(starts_[lattice_.L / 64] & ((uint64_t{1} << (lattice_.L % 64)) - 1));
    for (int w = 0; 64 * w + lattice_.L < lattice_.sites; ++w) {
      const uint64_t upper_starts = starts_[w], lower_starts = window(starts_.data(), 64 * w + lattice_.L);
      const uint32_t upper_before = runs_before_[w] - 1;
      const uint64_t repeats =
          down_[w] << 1 & ~upper_starts & ~lower_starts;  // Its left neighbour joins the same runs.
      for (uint64_t bonds = down_[w] & ~last_row_[w] & ~repeats; bonds != 0; bonds &= bonds - 1) {
        const uint64_t up_to_bond = bonds ^ (bonds - 1);
        join(parent, upper_before + std::popcount(upper_starts & up_to_bond),
             lower_before + std::popcount(lower_starts & up_to_bond));
      }
      lower_before += std::popcount(lower_starts);
    }
  }

  void join_seams() {
    const int L = lattice_.L;
    for (int w = 0; w < lattice_.words; ++w) {
      for (uint64_t bonds = right_[w] & lattice_.last_column[w]; bonds != 0; bonds &= bonds - 1) {
        const int site = 64 * w + std::countr_zero(bonds);
        join(parent_.data(), run_of(site + 1 - L), run_of(site));
      }
      for (uint64_t bonds = down_[w] & last_row_[w]; bonds != 0; bonds &= bonds - 1) {
        const int site = 64 * w + std::countr_zero(bonds);
        join(parent_.data(), run_of(site + L - lattice_.sites), run_of(site));
      }
    }
  }

  /// A run's parent is never a later run, so one pass in order hands each root's bit down to its whole cluster.
  void flip(const Chain& chain, uint32_t sweep) {
    const uint32_t* parent = parent_.data();
    uint8_t* flips = flips_.data();
    uint32_t run = 0;
    uint64_t previous = 0;
    Words random{};
    for (int w = 0; w < lattice_.words; ++w) {
      if (w % 2 == 0) random = flip_bits(chain, sweep, w / 2);
      const uint64_t own_bits = random.word[w % 2 * 2] | uint64_t{random.word[w % 2 * 2 + 1]} << 32;
      uint64_t flipped = -previous;  // Each run overwrites the bits from its first site on.
      for (uint64_t starts = starts_[w]; starts != 0; starts &= starts - 1, ++run) {
        const int first = std::countr_zero(starts);
        flips[run] = own_bits >> first & 1;
        const uint64_t bit = flips[run] = flips[parent[run]];
        flipped ^= -(bit ^ previous) << first;
        previous = bit;
      }
      lattice_.spins[w] ^= flipped & lattice_.valid[w];
    }
  }

  BitLattice& lattice_;
  std::vector<uint64_t> right_, down_;  ///< Open bonds, by their left or upper site.
  std::vector<uint64_t> starts_;        ///< The first site of each run.
  std::vector<uint32_t> runs_before_;   ///< By word.
  std::vector<uint32_t> parent_;
  std::vector<uint8_t> flips_;
  std::vector<uint64_t> last_row_;
};

void swendsen_wang(const Chain& chain) {
  BitLattice lattice(chain.L);
  Clusters clusters(lattice);
  run_chain(chain, lattice, [&](uint32_t sweep) HWY_ATTR { clusters.sweep(chain, sweep); });
}

}  // namespace infodim::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace infodim::kernels::cpu {

HWY_EXPORT(swendsen_wang);
void swendsen_wang(const Chain& chain) { HWY_DYNAMIC_DISPATCH(swendsen_wang)(chain); }

}  // namespace infodim::kernels::cpu
#endif
