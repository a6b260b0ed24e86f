// Metropolis sweeps: all the sites of one colour at once.
#include "kernels/cuda/block_lattice.cuh"
#include "kernels/cuda/sampler.hpp"

namespace infodim::kernels::cuda {
namespace {

struct Metropolis {
  __device__ static void run(const Chain& chain, uint32_t sweep, const BlockLattice& lattice) {
    // A label holds the site's colour, and below it a bit for each number of unlike neighbours: whether it then flips.
    lattice.draw(chain, sweep, Draw::metropolis, [&](unsigned site, uint32_t word) {
      uint32_t flips_with = 0b11000;
#pragma unroll
      for (int unlike = 0; unlike < 3; ++unlike) flips_with |= (word < chain.accept[unlike] ? 1 : 0) << unlike;
      lattice.labels[site] = colour(lattice.L, site / lattice.L, site % lattice.L) << 8 | flips_with;
    });
    __syncthreads();
    uint8_t* up = lattice.states;
    const BlockLattice::Axis across(chain, 0), down(chain, 1);
    for (unsigned turn = 0; turn < 2 + lattice.L % 2; ++turn) {
      for (unsigned site = threadIdx.x; site < lattice.sites; site += blockDim.x) {
        if (lattice.labels[site] >> 8 != turn) continue;
        const int ups =
            up[across.previous(site)] + up[across.next(site)] + up[down.previous(site)] + up[down.next(site)];
        up[site] ^= lattice.labels[site] >> (up[site] != 0 ? 4 - ups : ups) & 1;
      }
      __syncthreads();
    }
  }
};

}  // namespace

void metropolis(std::span<const Chain> chains) { run_chains<Metropolis>(chains); }

}  // namespace infodim::kernels::cuda
