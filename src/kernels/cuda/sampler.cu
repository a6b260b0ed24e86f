// The sweeps of both samplers, by a block of threads.
#include "kernels/cuda/block_lattice.cuh"
#include "kernels/cuda/sampler.hpp"

namespace infodim::kernels::cuda {
namespace {

/// Shortens the path on its way. That races with other threads, harmlessly: it rewrites only sites that are no longer
/// roots, and only to point at smaller sites of their own cluster.
__device__ uint32_t root_of(volatile uint32_t* parents, uint32_t site) {
  for (uint32_t parent = parents[site]; parent != site;) {
    const uint32_t grandparent = parents[parent];
    if (grandparent != parent) parents[site] = grandparent;
    site = parent;
    parent = grandparent;
  }
  return site;
}

__device__ void join(uint32_t* parents, uint32_t a, uint32_t b) {
  while (true) {
    a = root_of(parents, a);
    b = root_of(parents, b);
    if (a == b) return;
    const uint32_t larger = max(a, b);
    if (atomicCAS(&parents[larger], larger, min(a, b)) == larger) return;  // Else it ceased to be a root meanwhile.
  }
}

/// One union-find, which all of a block's threads change at once. A parent is always a smaller site than its child, so
/// whatever the order of the threads, a cluster's root ends up as its smallest site.
struct SwendsenWang {
  __device__ static void run(const Chain& chain, uint32_t sweep, const BlockLattice& lattice) {
    for (unsigned site = threadIdx.x; site < lattice.sites; site += blockDim.x) lattice.labels[site] = site;
    for (unsigned block = threadIdx.x; block < parts(lattice.sites, 128); block += blockDim.x) {
      lattice.flips[block] = flip_bits(chain, sweep, block);
    }
    __syncthreads();
    for (int along = 0; along < chain.axes; ++along) {
      const BlockLattice::Axis axis(chain, along);
      lattice.draw(chain, sweep, bond_draw(along), [&](unsigned site, uint32_t word) {
        const unsigned neighbour = axis.next(site);
        if (word >= chain.cut && lattice.states[site] == lattice.states[neighbour])
          join(lattice.labels, site, neighbour);
      });
    }
    __syncthreads();
    for (unsigned site = threadIdx.x; site < lattice.sites; site += blockDim.x) {
      const uint32_t smallest = root_of(lattice.labels, site);
      if (chain.states == 2) {
        lattice.states[site] ^= lattice.flips[smallest / 128].word[smallest / 32 % 4] >> (smallest % 32) & 1;
      } else {
        lattice.states[site] = fresh_state(chain, site_word(chain, sweep, Draw::state, smallest));
      }
    }
    __syncthreads();
  }
};

/// All the sites of one colour at once.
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

void swendsen_wang(std::span<const Chain> chains) { run_chains<SwendsenWang>(chains); }
void metropolis(std::span<const Chain> chains) { run_chains<Metropolis>(chains); }

}  // namespace infodim::kernels::cuda
