#include "lattice/sampling.hpp"

#include "lattice/chains.hpp"
#include "lattice/pilot.hpp"

namespace infodim::lattice {
namespace {

Samples run_planned(const Settings& settings, const std::vector<PlannedChain>& planned, const Spacing& spacing,
                    Keep keep, const Device& device) {
  const size_t first = planned.front().first_row,
               count = planned.back().first_row + planned.back().chain.samples - first;
  Samples samples{.words = words_of(settings), .spacing = spacing};
  if (keep == Keep::spins) samples.spins.resize(count * samples.words);
  samples.energies.resize(count);
  samples.magnetisations.resize(count);

  std::vector<kernels::Chain> chains;
  for (auto [first_row, chain] : planned) {
    const size_t row = first_row - first;
    if (keep == Keep::spins) chain.spins = &samples.spins[row * samples.words];
    chain.energies = &samples.energies[row];
    chain.magnetisations = &samples.magnetisations[row];
    chains.push_back(chain);
  }
  run_chains(settings.sampler, chains, device);
  return samples;
}

}  // namespace

int words_of(const Settings& settings) { return kernels::words_of(chain_at(settings, {})); }

Samples sample(const Settings& settings, double seed, int held_out, Keep keep, const Device& device) {
  const Spacing spacing = measure_spacing(settings, seed, device);
  return run_planned(settings, plan_chains(settings, seed, held_out, spacing), spacing, keep, device);
}

Samples sample_part(const Settings& settings, double seed, const Spacing& spacing, int first, int end,
                    const Device& device) {
  return run_planned(settings, plan_chains(settings, seed, spacing, first, end), spacing, Keep::spins, device);
}

}  // namespace infodim::lattice
