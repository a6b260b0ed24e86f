#include "experiment/gpu_bench.hpp"

#include <algorithm>
#include <limits>

#include "base/clock.hpp"
#include "data/dataset.hpp"
#include "data/source.hpp"
#include "estimators/neural/cuda/gpu_check.hpp"
#include "estimators/neural/cuda/gpu_critics.hpp"
#include "estimators/neural/finite_loop.hpp"
#include "kernels/cuda/device.hpp"
#include "lattice/chains.hpp"
#include "lattice/gpu_sampling.hpp"
#include "lattice/models.hpp"

namespace infodim {
namespace {

namespace cuda = kernels::cuda;

constexpr auto throw_failure = [](size_t /*trial*/, const auto& /*result*/, const std::exception_ptr& failure) {
  if (failure) std::rethrow_exception(failure);
};

double spin_updates_per_ns(const lattice::Settings& settings) {
  constexpr int sweeps = 200;
  const int count = cuda::multiprocessors() * std::max(40'000 / (settings.L * settings.L), 4);
  const auto totals = cuda::device_array<int32_t>(2 * count);
  std::vector<kernels::Chain> chains(count, lattice::chain_at(settings, {}));
  for (int i = 0; i < count; ++i) {
    chains[i].id = i;
    chains[i].spacing = sweeps;
    chains[i].samples = 1;
    chains[i].energies = totals.get() + i;
    chains[i].magnetisations = totals.get() + count + i;
  }
  lattice::run_chains_within_gpu(settings.sampler, std::span(chains).first(1));  // Loads the kernel.
  const Stopwatch watch;
  lattice::run_chains_within_gpu(settings.sampler, chains);
  return 1e-9 * count * sweeps * settings.L * settings.L / watch.seconds();
}

/// Every trial has a copy of the same samples, and its own weights and batches.
double group_seconds(GroupSettings settings, int epochs, int slots, const Dataset& data) {
  settings.training.epochs = epochs;
  GpuCritics critics(settings, slots);
  std::vector<Drawn> drawn;
  for (int slot = 0; slot < slots; ++slot) {
    drawn.push_back(upload(data, critics.views(slot)));
    drawn.back().origin.low += slot;
  }
  const Stopwatch watch;
  train_on_finite_data(critics, {drawn.size(), {}, [&](auto&&...) { return drawn; }}, throw_failure);
  return watch.seconds();
}

/// A step reads and writes each weight and its two moments, and multiplies by it three times a row: twice in the
/// first layer, whose inputs need no gradient.
double floor_seconds(const GroupSettings& settings) {
  const auto& [shape, train_rows, architecture, training] = settings;
  const double weights = count_weights(layer_shapes(architecture, shape.x_width, shape.y_width));
  const double first_weights = 1.0 * (shape.x_width + shape.y_width) * architecture.width;
  const int steps = training.epochs * (train_rows / training.batch);
  return steps * std::max(24 * weights / cuda::copy_bytes_per_second(),
                          training.batch * (6 * weights - 2 * first_weights) / cuda::product_flops_per_second());
}

}  // namespace

double bench_gpu_fresh(int gpu, bool plain) {
  constexpr int seeds = 8, count = 64;
  const int steps = plain ? 200 : 2000;
  std::vector<FreshSamples> samples;
  for (int seed = 0; seed < seeds; ++seed) {
    const Values task = {{"source", "gaussian"}, {"N", 0.0}, {"seed", 1.0 * seed}};
    samples.push_back({.on_gpu = [=] { return source_of(task).stream_on_gpu(task); }});
  }
  const auto seconds = [&](int length) {
    std::vector<FreshTrial> trials(count);
    for (int i = 0; i < count; ++i)
      trials[i] = {size_t{1} * i % seeds, {.kz = 8 + i - i % seeds, .plain = plain}, {.steps = length}};
    const Stopwatch watch;
    estimate_each(samples, trials, {gpu}, throw_failure);
    return watch.seconds();
  };
  seconds(1);
  const double fixed = seconds(1);
  return (fixed + (seconds(1 + steps) - fixed) / steps * Training().steps) / count;
}

GpuBench bench_gpu(int L, int epochs, int gpu, bool with_plain) {
  use_checked_gpu(gpu);
  const lattice::Settings lattice{.L = L, .T = ising::critical_temperature, .model = ising::model()};
  const Values task = {{"source", "ising"}, {"L", 1.0 * L}, {"T", lattice.T}, {"seed", 0.0}};
  const Source& source = source_of(task);
  Dataset data = source.draw(task, Holdout().rows_of(source.shape(task)), {gpu});
  const GroupSettings settings{source.shape(task), data.train_rows, {}, {.patience = 0}};
  const int slots = slots_for(settings, std::numeric_limits<int>::max());

  constexpr int plain_team = 16;
  const auto plain_seconds = [&](int count) {
    const Stopwatch watch;
    estimate_each({settings.shape, settings.train_rows, {.plain = true}, {.epochs = count, .patience = 0}},
                  {plain_team, [&](size_t) { return data; }}, {gpu}, throw_failure);
    return watch.seconds();
  };
  // A trial's start and its final measurement come once, however many epochs lie between.
  const auto whole_trial = [&](const auto& seconds) {
    seconds(1);  // Loads the kernels.
    const double one_epoch = seconds(1);
    return one_epoch + (settings.training.epochs - 1) * (seconds(1 + epochs) - one_epoch) / epochs;
  };
  return {whole_trial([&](int count) { return group_seconds(settings, count, slots, data); }) / slots,
          with_plain ? whole_trial(plain_seconds) / plain_team : NAN, slots, floor_seconds(settings),
          spin_updates_per_ns(lattice)};
}

}  // namespace infodim
