#include "lattice/ising/sampling.hpp"

#include "lattice/ising/chains.hpp"
#include "lattice/ising/pilot.hpp"

namespace infodim::ising {

Samples sample(const Settings& settings, double seed, int held_out, Keep keep, const Device& device) {
  Samples samples{.L = settings.L, .spacing = measure_spacing(settings, seed, device)};
  const size_t words = samples.words();
  if (keep == Keep::spins) samples.spins.resize(settings.N * words);
  samples.energies.resize(settings.N);
  samples.magnetisations.resize(settings.N);

  std::vector<kernels::Chain> chains;
  for (auto [first_row, chain] : plan_chains(settings, seed, held_out, samples.spacing)) {
    if (keep == Keep::spins) chain.spins = &samples.spins[first_row * words];
    chain.energies = &samples.energies[first_row];
    chain.magnetisations = &samples.magnetisations[first_row];
    chains.push_back(chain);
  }
  run_chains(settings.sampler, chains, device);
  return samples;
}

}  // namespace infodim::ising
