#include "lattice/ising/exact/exact.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <optional>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "lattice/ising/exact/pointwise.hpp"
#include "lattice/sampling.hpp"

namespace infodim::ising {
namespace {

using State = uint32_t;  ///< Bit s is set if the spin at site s is flipped.

/// Counts the bonds whose spins differ.
class BrokenBonds {
 public:
  explicit BrokenBonds(int L) : L_(L), all_((State{1} << L * L) - 1) {
    for (int row = 0; row < L; ++row) last_column_ |= State{1} << (row * L + L - 1);
  }

  int operator()(State state) const {
    const State right = (state >> 1 & ~last_column_) | (state << (L_ - 1) & last_column_);
    const State below = (state >> L_ | state << (L_ * L_ - L_)) & all_;
    return std::popcount(uint64_t{state ^ right} << 32 | (state ^ below));
  }

 private:
  int L_;
  State all_, last_column_ = 0;
};

/// Every way to flip these sites. Reversing the list flips all of them.
std::vector<State> states_of(const std::vector<int>& sites) {
  std::vector<State> states = {0};
  for (const int site : sites) {
    for (size_t i = 0, known = states.size(); i < known; ++i) states.push_back(states[i] | State{1} << site);
  }
  return states;
}

std::vector<int> sites_outside(const Halves& halves, int L) {
  std::vector<int> sites(L * L);
  std::iota(sites.begin(), sites.end(), 0);
  std::erase_if(sites, [&](int s) { return std::ranges::count(halves.x, s) + std::ranges::count(halves.y, s) > 0; });
  return sites;
}

double w_ln_w(double weight) { return weight > 0 ? weight * std::log(weight) : 0; }

/// `counts` is [broken bonds][flipped spins], over half of the states; `weights` is [broken bonds].
Enumeration averages(int L, double T, const std::vector<std::vector<int>>& counts, const std::vector<double>& weights) {
  const int sites = L * L;
  const auto sum = [&](auto quantity) {
    double total = 0;
    for (int broken = 0; broken <= 2 * sites; ++broken) {
      for (int flipped = 0; flipped <= sites; ++flipped) {
        total += 2 * counts[broken][flipped] * weights[broken] * quantity(broken, 1 - 2.0 * flipped / sites);
      }
    }
    return total;
  };
  const double z = sum([](int, double) { return 1; });
  const double mean_broken = sum([](int broken, double) { return broken; }) / z;
  const double variance = sum([&](int broken, double) { return 4 * std::pow(broken - mean_broken, 2); }) / z;
  const auto moment = [&](int power) { return sum([&](int, double m) { return std::pow(std::abs(m), power); }) / z; };
  const double abs_m = moment(1);
  const double m_variance = sum([&](int, double m) { return std::pow(std::abs(m) - abs_m, 2); }) / z;
  return {.thermodynamics = {2 * sites / T + std::log(z), -2 + 2 * mean_broken / sites,
                             variance > 0 ? variance / (T * T * sites) : 0},
          .abs_m = abs_m,
          .m2 = moment(2),
          .susceptibility = m_variance > 0 ? sites * m_variance / T : 0,
          .binder = 1 - moment(4) / (3 * moment(2) * moment(2))};
}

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
  lattice::Samples samples{.spacing = measure_spacing(settings, seed, {})};
  samples.spacing.sweeps = static_cast<int>(std::ceil(samples.spacing.sweeps * closeness(settings)));
  std::optional<PointwiseMean> mean;
  if (settings.T >= frozen_below) mean.emplace(settings, seed);
  for (int first = 0; first < settings.N; first += lattice::samples_per_chain) {
    const int end = std::min(first + lattice::samples_per_chain, settings.N);
    const lattice::Samples part = sample_part(settings, seed, samples.spacing, first, end, {});
    std::ranges::copy(part.energies, std::back_inserter(samples.energies));
    std::ranges::copy(part.magnetisations, std::back_inserter(samples.magnetisations));
    if (mean) mean->add(part, end - first);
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

Enumeration enumerate(int L, double T, Split split) {
  T = std::abs(T);  // -0 passes the range check.
  const Halves halves = split_sites(L, split);
  const std::vector<State> xs = states_of(halves.x), ys = states_of(halves.y);
  const std::vector<State> others = states_of(sites_outside(halves, L));
  const BrokenBonds broken_bonds(L);
  std::vector<double> weights(2 * L * L + 1);
  for (int broken = 0; broken < weights.size(); ++broken) weights[broken] = std::pow(std::exp(-2 / T), broken);

  // Flipping every spin changes no weight, so half of X's states stand for all.
  std::vector<std::vector<int>> counts(weights.size(), std::vector<int>(L * L + 1));
  std::vector<double> y_weights(ys.size());
  double z = 0, given_x = 0;  // The latter is z times minus the entropy of Y given X.
  for (size_t x = 0; x < xs.size() / 2; ++x) {
    throw_if_interrupted();
    double x_weight = 0, joint_sum = 0;
    for (size_t y = 0; y < ys.size(); ++y) {
      double joint = 0;
      for (const State other : others) {
        const State state = xs[x] | ys[y] | other;
        const int broken = broken_bonds(state);
        ++counts[broken][std::popcount(state)];
        joint += weights[broken];
      }
      x_weight += joint;
      y_weights[y] += joint;
      joint_sum += w_ln_w(joint);
    }
    z += 2 * x_weight;
    given_x += 2 * (joint_sum - w_ln_w(x_weight));
  }
  double nats = given_x / z;
  for (size_t y = 0; y < ys.size(); ++y) nats -= w_ln_w((y_weights[y] + y_weights[ys.size() - 1 - y]) / z);

  Enumeration result = averages(L, T, counts, weights);
  result.mi_bits = std::max(nats, 0.0) / std::numbers::ln2;
  return result;
}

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
