#include "lattice/ising/exact/exact.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/error.hpp"
#include "lattice/chains.hpp"
#include "lattice/ising/exact/enumeration.hpp"
#include "lattice/ising/exact/pointwise.hpp"
#include "lattice/sampling.hpp"
#include "lattice/spacing.hpp"

namespace infodim::ising {
namespace {

/// Below it the views share one bit, to within rounding.
constexpr double frozen_below = 0.25;

void require_a_method(const Settings& settings) {
  if (settings.split == Split::slices) {
    throw BadSetting("split",
                     "the exact information of split 'slices' is not computed; choose the split diagonal or rows");
  }
  if (settings.L <= largest_enumerated || settings.split != Split::quadrants) return;
  throw BadSetting("split", fmt::format("the exact information of split 'quadrants' is known only up to L = {}, and L "
                                        "is {}; choose the split diagonal or rows, or a smaller lattice",
                                        largest_enumerated, settings.L));
}

/// Only batches need be independent, so large ones take their samples closer together. Each still spans 20 of the
/// probe's spacings, if it has that many samples.
double closeness(const Settings& settings) {
  return std::clamp(20.0 * PointwiseMean::most_batches / settings.N, 0.2, 1.0);
}

Exact enumerated(const Settings& settings) {
  const Enumeration all = enumerate(settings.L, settings.T, settings.split);
  return {all.mi_bits,
          0,
          {{"energy", all.thermodynamics.energy},
           {"specific_heat", all.thermodynamics.specific_heat},
           {"abs_m", all.abs_m},
           {"susceptibility", all.susceptibility},
           {"binder", all.binder}}};
}

/// Holds one chain's spins at a time.
Exact sampled(const Settings& settings, double seed) {
  lattice::Samples samples{.words = words_of(settings), .spacing = measure_spacing(settings, seed, {})};
  samples.spacing.sweeps = static_cast<int>(std::ceil(samples.spacing.sweeps * closeness(settings)));
  samples.energies.resize(settings.N);
  samples.magnetisations.resize(settings.N);
  std::optional<PointwiseMean> mean;
  if (settings.T >= frozen_below) mean.emplace(settings, seed);
  for (auto [first_row, chain] : plan_chains(settings, seed, 0, samples.spacing)) {
    samples.spins.resize(chain.samples * samples.words);
    chain.spins = samples.spins.data();
    chain.energies = &samples.energies[first_row];
    chain.magnetisations = &samples.magnetisations[first_row];
    run_chains(settings.sampler, {&chain, 1}, {});
    if (mean) mean->add(samples, chain.samples);
  }
  const Mean bits = mean ? mean->bits() : Mean{1, 0};
  Exact result{bits.value, bits.error, observables(samples, settings)};
  const Thermodynamics thermodynamics = kaufman(settings.L, settings.T);
  result.observables["energy"] = thermodynamics.energy;
  result.observables["specific_heat"] = thermodynamics.specific_heat;
  return result;
}

Settings relevant(const Settings& settings) {
  return {.L = settings.L, .T = settings.T, .N = settings.N, .split = settings.split, .model = model()};
}

}  // namespace

ExactCost exact_cost(const Settings& settings) {
  require_a_method(settings);
  const double sites = settings.L * settings.L;
  if (settings.L <= largest_enumerated) return {2e-8 * std::exp2(sites), 1e6};
  return {sampling_seconds(relevant(settings)) * closeness(settings) +
              settings.N * PointwiseMean::seconds_per_sample(settings),
          1e6 + 10.0 * settings.N + 1500 * sites};
}

Exact exact(const Settings& settings, double seed) {
  require_a_method(settings);
  return settings.L <= largest_enumerated ? enumerated(settings) : sampled(relevant(settings), seed);
}

}  // namespace infodim::ising
