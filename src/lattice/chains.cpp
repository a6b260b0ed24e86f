#include "lattice/chains.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cpu/sampler.hpp"
#include "kernels/cuda/device.hpp"
#include "lattice/gpu_sampling.hpp"

namespace infodim::lattice {
namespace {

/// 2^32 exp(-energy / T), which is 0 at T = 0.
uint32_t boltzmann_threshold(double energy, double T) {
  return T == 0 ? 0 : static_cast<uint32_t>(std::min(std::round(0x1p32 * std::exp(-energy / T)), 0x1p32 - 1));
}

}  // namespace

kernels::Chain chain_at(const Settings& settings, Key key) {
  const int cost = settings.model.unlike_cost;
  return {.key = key,
          .L = settings.L,
          .cut = boltzmann_threshold(cost, settings.T),
          .accept = {boltzmann_threshold(4 * cost, settings.T), boltzmann_threshold(2 * cost, settings.T), 1U << 31},
          .axes = settings.axes,
          .aspect = settings.length() / settings.L,
          .states = settings.model.states,
          .unlike_cost = cost};
}

std::vector<PlannedChain> plan_chains(const Settings& settings, double seed, const Spacing& spacing, int first,
                                      int end) {
  kernels::Chain chain = chain_at(settings, stream(origin(settings, seed), Purpose::spins));
  chain.burn_in = spacing.burn_in;
  chain.spacing = spacing.sweeps;
  std::vector<PlannedChain> chains;
  for (; first < end; first += chain.samples) {
    chain.id = first;
    chain.samples = std::min(samples_per_chain - first % samples_per_chain, end - first);
    chains.push_back({first, chain});
  }
  return chains;
}

std::vector<PlannedChain> plan_chains(const Settings& settings, double seed, int held_out, const Spacing& spacing) {
  const int end = settings.lattices();
  std::vector<PlannedChain> chains = plan_chains(settings, seed, spacing, 0, end - held_out);
  std::ranges::copy(plan_chains(settings, seed, spacing, end - held_out, end), std::back_inserter(chains));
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

}  // namespace infodim::lattice
