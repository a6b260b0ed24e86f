#include "ising/pilot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "ising/chains.hpp"

namespace infodim::ising {
namespace {

constexpr int pilot_chains = 8;
constexpr int pilot_records = 128;       // In each chain. A longer pilot records less often.
constexpr int longest_stride = 1 << 16;  // Keeps a chain's sweeps countable in 32 bits.
constexpr double residual_correlation = 0.05;

/// In records. Local updates relax |m| more slowly than the energy, so the slower of the two counts.
double slowest_time(const Settings& settings, Key key, int stride, const Device& device) {
  std::vector<int32_t> energies(pilot_chains * pilot_records), magnetisations(energies.size());
  std::vector<kernels::Chain> chains(pilot_chains, chain_at(settings, key));
  for (int i = 0; i < pilot_chains; ++i) {
    chains[i].id = i;
    chains[i].burn_in = stride * pilot_records / 3;
    chains[i].spacing = stride;
    chains[i].samples = pilot_records;
    chains[i].energies = &energies[i * pilot_records];
    chains[i].magnetisations = &magnetisations[i * pilot_records];
  }
  run_chains(settings.sampler, chains, device);

  std::vector<double> series(energies.begin(), energies.end());
  const double energy_time = autocorrelation_time(series, pilot_chains);
  std::ranges::transform(magnetisations, series.begin(), [](int m) { return std::abs(m); });
  return std::max(energy_time, autocorrelation_time(series, pilot_chains));
}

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

Spacing measure_spacing(const Settings& settings, double seed, const Device& device) {
  if (settings.T == 0) return {0.5, 1, 0};  // A chain starts in a ground state, and never leaves it.
  const Key key = stream(origin(settings, seed), Purpose::pilot);
  for (int stride = 1; stride <= longest_stride; stride *= 2) {
    const double records = slowest_time(settings, key, stride, device);
    if (30 * records > pilot_records) continue;
    // An exponential decay with this integrated time has the correlation (2 t - 1) / (2 t + 1) between records.
    const double decay = -std::log((2 * records - 1) / (2 * records + 1)) / stride;
    const double time = std::max(records * stride, 0.5);
    return {time, std::max(stride, static_cast<int>(std::ceil(-std::log(residual_correlation) / decay))),
            static_cast<int>(std::ceil(20 * time)) + 10};
  }
  throw std::runtime_error(fmt::format("the chain's autocorrelation time exceeds {} sweeps; use sampler: swendsen_wang",
                                       longest_stride * pilot_records / 30));
}

double sampling_seconds(const Settings& settings) {
  const double correlation_length =
      std::min<double>(settings.L, 1 + 1 / std::abs(settings.T / critical_temperature - 1));
  const bool local = settings.sampler == Sampler::metropolis;
  const double time = local ? 1 + 0.3 * std::pow(correlation_length, 2.17) : 1 + std::log(correlation_length);
  const double sweeps = settings.T == 0 ? settings.N : time * (3.2 * settings.N + 600) + 1000;
  return sweeps * (settings.L * settings.L + 30) * (local ? 1e-9 : 6e-9);
}

}  // namespace infodim::ising
