#include "lattice/enumeration.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "lattice/sampling.hpp"

namespace infodim::lattice {
namespace {

struct Configuration {
  size_t x = 0, y = 0;  ///< The views' numbers.
  int unlike_bonds = 0;
  std::vector<int> counts;  ///< Of each state.
};

size_t count_of(const Settings& settings, const std::vector<int>& sites) {
  return std::llround(std::pow(settings.model.states, sites.size()));
}

/// Counts through the configurations like an odometer, whose first wheel is site 0.
void for_each_configuration(const Settings& settings, const auto& visit) {
  const int sites = settings.sites(), states = settings.model.states;
  const kernels::Chain chain = chain_at(settings, {});
  std::vector<std::vector<int>> neighbours(sites);
  for (int axis = 0; axis < settings.axes; ++axis) {
    const int stride = stride_of(chain, axis), period = stride_of(chain, axis + 1);
    for (int site = 0; site < sites; ++site) {
      const int next = site / period * period + (site + stride) % period;
      neighbours[site].push_back(next);
      neighbours[next].push_back(site);
    }
  }
  const auto place_values = [&](const std::vector<int>& view) {
    std::vector<int64_t> values(sites);
    for (int64_t value = 1; const int site : view) value = states * (values[site] = value);
    return values;
  };
  const Halves halves = settings.halves();
  const std::vector<int64_t> in_x = place_values(halves.x), in_y = place_values(halves.y);

  std::vector<int> state(sites);
  Configuration now{.counts = std::vector<int>(states)};
  now.counts[0] = sites;
  for (int site = 0; site < sites;) {
    visit(now);
    for (site = 0; site < sites; ++site) {
      const int from = state[site], to = state[site] = from + 1 == states ? 0 : from + 1;
      for (const int other : neighbours[site]) now.unlike_bonds += int{state[other] == from} - int{state[other] == to};
      now.x += (to - from) * in_x[site];
      now.y += (to - from) * in_y[site];
      --now.counts[from];
      ++now.counts[to];
      if (to != 0) break;
    }
    if (site > 3) throw_if_interrupted();
  }
}

/// By the number of unlike bonds.
std::vector<double> boltzmann_weights(const Settings& settings) {
  std::vector<double> weights(settings.axes * settings.sites() + 1, 1);
  for (int unlike = 1; unlike < weights.size(); ++unlike) {
    weights[unlike] = std::exp(-settings.model.unlike_cost * unlike / std::abs(settings.T));
  }
  return weights;
}

double w_ln_w(double weight) { return weight > 0 ? weight * std::log(weight) : 0; }

double sum_w_ln_w(const std::vector<double>& weights) {
  return std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus(), w_ln_w);
}

}  // namespace

double count_configurations(const Settings& settings) { return std::pow(settings.model.states, settings.sites()); }

void check_enumerable(const Settings& settings, double most, std::string_view method) {
  if (settings.split == Split::slices) {
    throw BadSetting("split",
                     fmt::format("method: {} enumerates a square or a cube; choose another split than slices", method));
  }
  if (count_configurations(settings) <= most) return check(settings);
  const int largest =
      static_cast<int>(std::pow(std::log2(most) / std::log2(settings.model.states), 1.0 / settings.axes) + 1e-9);
  throw BadSetting(
      "L",
      fmt::format("method: {} enumerates {}, so {}", method, settings.gap > 0 ? "a lattice with a gap" : "the lattice",
                  largest >= 3 ? fmt::format("L may be at most {}", largest)
                               : fmt::format("it takes at most {} configurations, and even L = 3 has more; "
                                             "lower q or axes, or choose another method",
                                             most)));
}

std::vector<double> joint_weights(const Settings& settings) {
  const Halves halves = settings.halves();
  const size_t columns = count_of(settings, halves.y);
  const std::vector<double> weights = boltzmann_weights(settings);
  std::vector<double> joint(count_of(settings, halves.x) * columns);
  for_each_configuration(
      settings, [&](const Configuration& now) { joint[now.x * columns + now.y] += weights[now.unlike_bonds]; });
  return joint;
}

Values enumerate(const Settings& settings) {
  const Halves halves = settings.halves();
  const int sites = settings.sites(), states = settings.model.states;
  const std::vector<double> weights = boltzmann_weights(settings);
  std::vector<double> of_x(count_of(settings, halves.x)), of_y(count_of(settings, halves.y));
  std::vector histogram(weights.size(),
                        std::vector<int>(sites + 1));  // By unlike bonds and the commonest state's sites.
  for_each_configuration(settings, [&](const Configuration& now) {
    of_x[now.x] += weights[now.unlike_bonds];
    of_y[now.y] += weights[now.unlike_bonds];
    ++histogram[now.unlike_bonds][std::ranges::max(now.counts)];
  });
  const double z = std::reduce(of_x.begin(), of_x.end());
  const auto mean = [&](const auto& quantity) {
    double sum = 0;
    for (int unlike = 0; unlike < weights.size(); ++unlike) {
      for (int commonest = 0; commonest <= sites && weights[unlike] > 0; ++commonest) {
        const double m = (1.0 * states * commonest / sites - 1) / (states - 1);
        sum += histogram[unlike][commonest] * weights[unlike] * quantity(unlike, m);
      }
    }
    return sum / z;
  };
  // Views that cover the lattice have its own entropy, so their joint table, which is large, is not needed.
  const double joint = halves.x.size() + halves.y.size() == sites
                           ? mean([&](int unlike, double) { return std::log(weights[unlike]); })
                           : sum_w_ln_w(joint_weights(settings)) / z;
  const double nats = std::log(z) + joint - (sum_w_ln_w(of_x) + sum_w_ln_w(of_y)) / z;

  const auto energy_of = [&](int unlike, double) {
    return 1.0 * settings.model.unlike_cost * unlike / sites - settings.axes;
  };
  const auto moment = [&](int power) { return mean([&](int, double m) { return std::pow(m, power); }); };
  const auto response = [&](const auto& quantity, int power) {
    const double centre = mean(quantity);
    const double variance = mean([&](int unlike, double m) { return std::pow(quantity(unlike, m) - centre, 2); });
    return settings.T == 0 ? 0 : sites * variance / std::pow(settings.T, power);
  };
  return {{"mi_bits", std::max(nats, 0.0) / std::numbers::ln2},
          {"energy", mean(energy_of)},
          {"specific_heat", response(energy_of, 2)},
          {"abs_m", moment(1)},
          {"susceptibility", response([](int, double m) { return m; }, 1)},
          {"binder", 1 - moment(4) / (3 * moment(2) * moment(2))}};
}

}  // namespace infodim::lattice
