#include "experiment/cpu_bench.hpp"

#include <algorithm>
#include <cmath>

#include "base/clock.hpp"
#include "base/random.hpp"
#include "data/source.hpp"
#include "estimators/neural/backends.hpp"
#include "estimators/neural/finite_loop.hpp"
#include "kernels/cpu/ceiling.hpp"
#include "kernels/cpu/sampler.hpp"
#include "lattice/chains.hpp"
#include "lattice/models.hpp"
#include "lattice/spacing.hpp"

namespace infodim {
namespace {

constexpr int all_rows = 10'000, train_rows = 9000;
constexpr Architecture architecture;
constexpr Training training;

/// Repeats until it has `fewest` times and they add up to `seconds`.
double median_seconds(int fewest, double seconds, const auto& work) {
  std::vector<double> times;
  for (const Stopwatch all; std::ssize(times) < fewest || all.seconds() < seconds;) {
    const Stopwatch one;
    work();
    times.push_back(one.seconds());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// The time does not depend on the spins' values.
View random_spins(int width, Random& random) {
  View view{all_rows, width};
  view.bits.resize(size_t{all_rows} * view.words());
  for (uint64_t& word : view.bits) word = uint64_t{random.word()} * random.word() + random.word();
  return view;
}

double trial_seconds(const Dataset& data, int epochs, bool plain) {
  const GroupSettings settings{{all_rows, data.x.width, data.y.width, true}, train_rows, {.plain = plain}, training};
  HostCritics critics(settings, 1, host_team({}));
  critics.load({1, [&](size_t) { return data; }}, 0, {0});
  int epoch = 0;
  const auto one_epoch = [&] {
    critics.set_order(0, epoch_order(train_rows, data.origin, ++epoch));
    critics.train_epoch({0});
    critics.measure({0}, data.held_out(), Measure::bits);
    critics.save(0, 0);
  };
  one_epoch();
  return training.epochs * median_seconds(epochs, 2, one_epoch);
}

double floor_seconds(const Dataset& data) {
  const double weights = count_weights(layer_shapes(architecture, data.x.width, data.y.width));
  const double first_layer = 1.0 * (data.x.width + data.y.width) * architecture.width, later = weights - first_layer;
  const int steps = train_rows / training.batch;
  const double batch = training.batch, held_out = all_rows - train_rows, head = architecture.head_width;
  // One operation on one lane each: a multiply-add; an addition from a table, for four spins and two columns; Adam's
  // twelve for a weight; and for each hidden unit of a pair, two forward and three backward.
  const double step = batch * (2 * first_layer / 8 + 3 * later) + 12 * weights + 5 * batch * batch * head;
  const double evaluation = held_out * (first_layer / 8 + later) + 2 * held_out * held_out * head;

  double lanes = 0;
  const double loop = median_seconds(5, 0.2, [&] { lanes = kernels::cpu::multiply_add_loop(1'000'000); });
  kernels::cpu::Matrix state(static_cast<int>(3 * weights / 32), 32);  // The weights, and Adam's two moments.
  const double pass = median_seconds(5, 0.2, [&] { kernels::cpu::rewrite(state); });
  return training.epochs * std::max((steps * step + evaluation) * loop / lanes, steps * pass);
}

/// The spectrum is measured once however many steps there are, so two lengths are timed.
double fresh_seconds(int together, bool tuned, int steps) {
  const auto seconds = [&](int count) {
    const Values task = {{"source", "gaussian"}, {"N", 0.0}, {"seed", 0.0}};
    const Stopwatch watch;
    const FreshSamples samples{[&] { return source_of(task).stream(task); }};
    std::vector<FreshTrial> trials(together, {0, {.plain = !tuned}, {.steps = count}});
    for (int i = 0; i < together; ++i) trials[i].architecture.kz -= i * architecture.kz / together;
    estimate_each({&samples, 1}, trials, {}, [](auto&&...) {});
    return watch.seconds();
  };
  seconds(1);
  const double fixed = seconds(1);
  return (fixed + (seconds(1 + steps) - fixed) / steps * training.steps) / together;
}

}  // namespace

TrialBench bench_fresh(int together, bool with_plain) {
  return {fresh_seconds(together, true, 480), with_plain ? fresh_seconds(1, false, 100) : NAN, NAN};
}

TrialBench bench_trial(int L, int epochs, bool with_plain) {
  Random random({1, 1});
  const Dataset data{random_spins(L * (L + 1) / 2, random), random_spins(L * (L - 1) / 2, random), train_rows};
  return {trial_seconds(data, epochs, false), with_plain ? trial_seconds(data, epochs, true) : NAN,
          floor_seconds(data)};
}

SamplerBench bench_sampler(int L) {
  const lattice::Settings settings{.L = L, .T = ising::critical_temperature, .model = ising::model()};
  kernels::Chain chain = lattice::chain_at(settings, {1, 1});
  chain.spacing = lattice::measure_spacing(settings, 0, {}).sweeps;
  chain.samples = std::max(100'000 / (L * L), 10);
  std::vector<int32_t> energies(chain.samples), magnetisations(chain.samples);
  chain.energies = energies.data();
  chain.magnetisations = magnetisations.data();
  const auto per_sample = [&](auto sampler) { return median_seconds(3, 0.5, [&] { sampler(chain); }) / chain.samples; };
  return {per_sample(kernels::cpu::swendsen_wang), per_sample(kernels::cpu::plain_swendsen_wang), chain.spacing};
}

}  // namespace infodim
