// Measures how fast a chain forgets, and sets the burn-in and the spacing of samples from that.
#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "lattice/sampling.hpp"

namespace infodim::lattice {
namespace {

constexpr int probe_chains = 8;
constexpr int probe_records = 128;       // In each chain. A longer probe records less often.
constexpr int longest_stride = 1 << 16;  // Keeps a chain's sweeps countable in 32 bits.
constexpr double residual_correlation = 0.05;

struct Probe {
  std::vector<int32_t> energies = std::vector<int32_t>(probe_chains * probe_records), magnetisations = energies;

  void add_chains(const Run& run, int stride, std::vector<kernels::Chain>& chains) {
    kernels::Chain chain = chain_at(run.settings, stream(origin(run.settings, run.seed), Purpose::probe));
    chain.burn_in = stride * probe_records / 3;
    chain.spacing = stride;
    chain.samples = probe_records;
    for (chain.id = 0; chain.id < probe_chains; ++chain.id) {
      chain.energies = &energies[chain.id * probe_records];
      chain.magnetisations = &magnetisations[chain.id * probe_records];
      chains.push_back(chain);
    }
  }

  /// In records. Local updates relax |m| more slowly than the energy, so the slower of the two counts.
  double slowest_time() const {
    std::vector<double> series(energies.begin(), energies.end());
    const double energy_time = autocorrelation_time(series, probe_chains);
    std::ranges::transform(magnetisations, series.begin(), [](int m) { return std::abs(m); });
    return std::max(energy_time, autocorrelation_time(series, probe_chains));
  }

  /// Empty if the chains were too short to tell.
  std::optional<Spacing> spacing(int stride) const {
    const double records = slowest_time();
    if (30 * records > probe_records) return {};
    // An exponential decay with this integrated time has the correlation (2 t - 1) / (2 t + 1) between records.
    const double decay = -std::log((2 * records - 1) / (2 * records + 1)) / stride;
    const double time = std::max(records * stride, 0.5);
    return Spacing{time, std::max(stride, static_cast<int>(std::ceil(-std::log(residual_correlation) / decay))),
                   static_cast<int>(std::ceil(20 * time)) + 10};
  }
};

}  // namespace

double autocorrelation_time(std::span<const double> series, int chains) {
  const size_t length = series.size() / chains;
  const double mean = std::accumulate(series.begin(), series.end(), 0.0) / series.size();
  const auto covariance = [&](size_t lag) {
    double sum = 0;
    for (size_t start = 0; start < series.size(); start += length) {
      for (size_t i = start; i + lag < start + length; ++i) sum += (series[i] - mean) * (series[i + lag] - mean);
    }
    return sum / (chains * (length - lag));
  };
  const double variance = covariance(0);
  double time = 0.5;
  for (size_t lag = 1; variance > 0 && lag < 5 * time && lag < length / 2; ++lag) time += covariance(lag) / variance;
  return std::max(time, 0.5);
}

std::vector<std::optional<Spacing>> measure_spacings(std::span<const Run> runs, const Device& device) {
  std::vector<std::optional<Spacing>> spacings(runs.size());
  for (size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].settings.T == 0) spacings[i] = {0.5, 1, 0};  // A chain starts in a ground state, and never leaves it.
  }
  for (int stride = 1; stride <= longest_stride; stride *= 2) {
    std::map<size_t, Probe> probes;
    std::map<Sampler, std::vector<kernels::Chain>> chains;
    for (size_t i = 0; i < runs.size(); ++i) {
      if (!spacings[i]) probes[i].add_chains(runs[i], stride, chains[runs[i].settings.sampler]);
    }
    for (const auto& [sampler, list] : chains) run_chains(sampler, list, device);
    for (const auto& [i, probe] : probes) spacings[i] = probe.spacing(stride);
  }
  return spacings;
}

SpacingOutOfReach::SpacingOutOfReach()
    : runtime_error(fmt::format(
          "the chain's autocorrelation time exceeds {} sweeps; use sampler: swendsen_wang, or a smaller lattice",
          longest_stride * probe_records / 30)) {}

Spacing measure_spacing(const Settings& settings, double seed, const Device& device) {
  const Run run{settings, seed};
  const std::optional<Spacing> spacing = measure_spacings({&run, 1}, device)[0];
  if (!spacing) throw SpacingOutOfReach();
  return *spacing;
}

double sampling_seconds(const Settings& settings) {
  const double correlation_length = std::fmin(
      settings.L, 1 + 1 / std::abs(settings.T / settings.model.critical_temperature.value_or(settings.T) - 1));
  const bool local = settings.sampler == Sampler::metropolis,
             plainest = settings.axes == 2 && settings.model.states == 2;
  const double time = local      ? 1 + 0.3 * std::pow(correlation_length, 2.17)
                      : plainest ? 1 + std::log(correlation_length)
                                 : 1 + (settings.model.states - 1) * std::pow(correlation_length, 0.6);
  const double sweeps = settings.T == 0
                            ? settings.lattices()
                            : time * ((settings.split == Split::slices ? 1.2 : 3.2) * settings.lattices() + 600) + 1000;
  return sweeps * (settings.sites() + 30) * 1e-9 * (local ? 1 : settings.axes);
}

}  // namespace infodim::lattice
