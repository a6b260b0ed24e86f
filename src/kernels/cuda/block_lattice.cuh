// A lattice that one block of threads updates, and the loop of a chain, cut into launches short enough to interrupt.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "base/interrupt.hpp"
#include "kernels/chain.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/runtime.cuh"

namespace infodim::kernels::cuda {

inline constexpr int most_lattice_threads = 512;

struct BlockLattice {
  /// Lays itself out in bytes(side) of memory.
  __device__ BlockLattice(int side, unsigned char* memory)
      : L(side),
        sites(L * L),
        flips(reinterpret_cast<Words*>(memory)),
        totals(reinterpret_cast<int*>(flips + parts(sites, 128))),
        labels(reinterpret_cast<uint32_t*>(totals + 2)),
        up(reinterpret_cast<uint8_t*>(labels + sites)) {}

  __host__ __device__ static size_t bytes(int side) {
    return size_t{16} * (parts(side * side, 128) + parts(8 + 5 * side * side, 16));
  }

  __device__ unsigned right(unsigned site) const { return site % L == L - 1 ? site + 1 - L : site + 1; }
  __device__ unsigned left(unsigned site) const { return site % L == 0 ? site + L - 1 : site - 1; }
  __device__ unsigned below(unsigned site) const { return site + L >= sites ? site + L - sites : site + L; }
  __device__ unsigned above(unsigned site) const { return site < L ? site + sites - L : site - L; }

  /// Shares the sites among the threads, and calls visit(site, site_word() of that site) for each.
  template <class Visit>
  __device__ void draw(const Chain& chain, uint32_t sweep, Draw purpose, Visit visit) const {
    for (unsigned call = threadIdx.x; call < 16 * parts(sites, 64); call += blockDim.x) {
      const Words words = philox(chain.key, {{call, sweep, chain.id, static_cast<uint32_t>(purpose)}});
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const unsigned site = call / 16 * 64 + 16 * i + call % 16;
        if (site < sites) visit(site, words.word[i]);
      }
    }
  }

  __device__ void record(const Chain& chain, size_t sample) const {
    if (threadIdx.x == 0) totals[0] = totals[1] = 0;
    __syncthreads();
    const unsigned words = parts(sites, 64);
    const int mirror = mirrored(chain, sample) ? 1 : 0;
    int unlike_bonds = 0, ups = 0;
    for (unsigned site = threadIdx.x; site < 64 * words; site += blockDim.x) {
      int shown = 0;
      if (site < sites) {
        unlike_bonds += (up[site] ^ up[right(site)]) + (up[site] ^ up[below(site)]);
        ups += shown = up[site] ^ mirror;
      }
      if (!chain.spins) continue;
      const uint32_t half_word = __ballot_sync(whole_warp, shown);
      if (site % 32 == 0) reinterpret_cast<uint32_t*>(chain.spins + sample * words)[site / 32] = half_word;
    }
    unlike_bonds = sum_lanes<warp_threads>(unlike_bonds);
    ups = sum_lanes<warp_threads>(ups);
    if (threadIdx.x % warp_threads == 0) {
      atomicAdd(&totals[0], unlike_bonds);
      atomicAdd(&totals[1], ups);
    }
    __syncthreads();
    if (threadIdx.x != 0) return;
    chain.energies[sample] = 2 * (totals[0] - static_cast<int>(sites));
    chain.magnetisations[sample] = 2 * totals[1] - static_cast<int>(sites);
  }

  unsigned L, sites;
  Words* flips;  ///< flip_bits(), for every 128 sites.
  int* totals;
  uint32_t* labels;  ///< By site, for the sweep's own use.
  uint8_t* up;       ///< By site: 1 or 0.
};

__host__ __device__ inline int64_t sweeps_of(const Chain& chain) {
  return chain.burn_in + int64_t{chain.spacing} * chain.samples;
}

/// The sweeps from `first` to before `end`, of chains on lattices of one size.
struct Leg {
  const Chain* chains;
  unsigned count;
  int64_t first, end;
  uint8_t* spins;           ///< [count][sites], kept from one leg to the next.
  unsigned char* lattices;  ///< One for each block, if they are too large for shared memory.
};

/// Sweep::run() starts and ends with the block's threads in step.
template <class Sweep, bool in_shared_memory>
__global__ void __launch_bounds__(most_lattice_threads, 2) run_leg(Leg leg) {
  for (unsigned index = blockIdx.x; index < leg.count; index += gridDim.x) {
    const Chain chain = leg.chains[index];
    const BlockLattice lattice(
        chain.L, in_shared_memory ? shared_bytes : leg.lattices + blockIdx.x * BlockLattice::bytes(chain.L));
    uint8_t* kept = leg.spins + size_t{index} * lattice.sites;
    for (unsigned site = threadIdx.x; site < lattice.sites; site += blockDim.x) {
      lattice.up[site] = leg.first == 0 ? 1 : kept[site];
    }
    __syncthreads();
    for (int64_t sweep = leg.first; sweep < leg.end && sweep < sweeps_of(chain); ++sweep) {
      Sweep::run(chain, static_cast<uint32_t>(sweep), lattice);
      const int64_t past_burn_in = sweep + 1 - chain.burn_in;
      if (past_burn_in > 0 && past_burn_in % chain.spacing == 0) {
        lattice.record(chain, past_burn_in / chain.spacing - 1);
      }
    }
    for (unsigned site = threadIdx.x; site < lattice.sites; site += blockDim.x) kept[site] = lattice.up[site];
  }
}

/// The chains have one size, and are in order of length, longest first.
template <class Sweep>
void run_alike(const std::vector<Chain>& chains) {
  const int L = chains[0].L;
  const size_t sites = L * L, bytes = BlockLattice::bytes(L);
  const bool fits = bytes <= static_cast<size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  const size_t resident = 2 * multiprocessors(), blocks = fits ? chains.size() : std::min(chains.size(), resident);
  const auto threads = std::min<unsigned>(warp_threads * parts(sites, 128), most_lattice_threads);
  const auto list = on_device(chains);
  const auto spins = device_array<uint8_t>(chains.size() * sites);
  const auto lattices = device_array<unsigned char>(fits ? 0 : blocks * bytes);

  constexpr size_t updates_per_block = 1 << 21;  // In a leg: well under a second, even at 100 ns for each.
  Leg leg{list.get(), static_cast<unsigned>(chains.size()), 0, 0, spins.get(), lattices.get()};
  while (leg.end < sweeps_of(chains[0])) {
    throw_if_interrupted();
    leg.first = leg.end;
    while (sweeps_of(chains[leg.count - 1]) <= leg.first) --leg.count;
    leg.end += std::max<size_t>(updates_per_block / parts(leg.count, resident) / (sites + 128), 1);
    launch(fits ? run_leg<Sweep, true> : run_leg<Sweep, false>,
           {"sampling", dim3(std::min<size_t>(blocks, leg.count)), threads, fits ? bytes : 0}, leg);
    synchronize();
  }
}

template <class Sweep>
void run_chains(std::span<const Chain> given) {
  constexpr size_t most_sites = 1 << 28;  // At once, which bounds both the spins kept and the time of one sweep.
  std::vector<Chain> chains(given.begin(), given.end());
  std::sort(chains.begin(), chains.end(),
            [](const Chain& a, const Chain& b) { return std::pair(a.L, sweeps_of(a)) > std::pair(b.L, sweeps_of(b)); });
  for (size_t first = 0, end = 0; first < chains.size(); first = end) {
    const int L = chains[first].L;
    while (end < chains.size() && chains[end].L == L && (end - first) * (L * L + 128) < most_sites) ++end;
    run_alike<Sweep>({chains.begin() + first, chains.begin() + end});
  }
}

}  // namespace infodim::kernels::cuda
