#include "lattice/ising/chains.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cpu/sampler.hpp"
#include "kernels/cuda/device.hpp"
#include "lattice/ising/gpu_chains.hpp"

namespace infodim::ising {
namespace {

/// Enough chains to fill a GPU, yet long enough that burn-in costs under a tenth.
constexpr int samples_per_chain = 100;

/// 2^32 exp(-energy / T), which is 0 at T = 0.
uint32_t boltzmann_threshold(double energy, double T) {
  return T == 0 ? 0 : static_cast<uint32_t>(std::min(std::round(0x1p32 * std::exp(-energy / T)), 0x1p32 - 1));
}

}  // namespace

kernels::Chain chain_at(const Settings& settings, Key key) {
  return {.key = key,
          .L = settings.L,
          .cut = boltzmann_threshold(2, settings.T),
          .accept = {boltzmann_threshold(8, settings.T), boltzmann_threshold(4, settings.T), 1U << 31}};
}

std::vector<PlannedChain> plan_chains(const Settings& settings, double seed, int held_out, const Spacing& spacing) {
  kernels::Chain chain = chain_at(settings, stream(origin(settings, seed), Purpose::spins));
  chain.burn_in = spacing.burn_in;
  chain.spacing = spacing.sweeps;
  std::vector<PlannedChain> chains;
  for (int first = 0; first < settings.N; first += chain.samples) {
    const int part_end = first < settings.N - held_out ? settings.N - held_out : settings.N;
    chain.id = first;
    chain.samples = std::min(samples_per_chain - first % samples_per_chain, part_end - first);
    chains.push_back({first, chain});
  }
  return chains;
}

void run_chains(Sampler sampler, std::span<const kernels::Chain> chains, const Device& device) {
  if (device.gpu) {
    kernels::cuda::use_gpu(*device.gpu);
    run_chains_on_gpu(sampler, chains);
    return;
  }
  for (const kernels::Chain& chain : chains) {
    sampler == Sampler::metropolis ? kernels::cpu::metropolis(chain) : kernels::cpu::swendsen_wang(chain);
  }
}

}  // namespace infodim::ising
