// Metropolis sweeps, 64 sites at a time.
#include "kernels/cpu/bit_lattice.hpp"
#include "kernels/cpu/sampler.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/metropolis.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/site_words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace infodim::kernels::cpu::HWY_NAMESPACE {

void metropolis(const Chain& chain) {
  BitLattice<2, 1> lattice(chain);
  constexpr int across = 0, down = 1;
  std::vector colours(2 + chain.L % 2, std::vector<uint64_t>(lattice.words));
  for (int row = 0, site = 0; row < chain.L; ++row) {
    for (int column = 0; column < chain.L; ++column, ++site) {
      colours[colour(chain.L, row, column)][site / 64] |= uint64_t{1} << (site % 64);
    }
  }
  std::vector<std::array<uint64_t, 3>> accepted(lattice.words);

  run_chain(chain, lattice, [&](uint32_t sweep) HWY_ATTR {
    for (int w = 0; w < lattice.words; ++w) {
      accepted[w] = words_below(chain, sweep, Draw::metropolis, w, std::to_array(chain.accept));
    }
    for (const std::vector<uint64_t>& turn : colours) {
      for (int w = 0; w < lattice.words; ++w) {
        const uint64_t spins = lattice.spins[w];
        const uint64_t a = spins ^ lattice.previous(across, w), b = spins ^ lattice.next(across, w);
        const uint64_t c = spins ^ lattice.previous(down, w), d = spins ^ lattice.next(down, w);
        // At least so many unlike neighbours.
        const uint64_t one = a | b | c | d;
        const uint64_t two = (a & b) | (c & d) | ((a | b) & (c | d));
        const uint64_t three = (a & b & (c | d)) | (c & d & (a | b));
        lattice.spins[w] ^=
            turn[w] & ((~one & accepted[w][0]) | (one & ~two & accepted[w][1]) | (two & accepted[w][2]) | three);
      }
      lattice.refresh();
    }
  });
}

}  // namespace infodim::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace infodim::kernels::cpu {

HWY_EXPORT(metropolis);
void metropolis(const Chain& chain) { HWY_DYNAMIC_DISPATCH(metropolis)(chain); }

}  // namespace infodim::kernels::cpu
#endif
