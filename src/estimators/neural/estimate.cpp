#include "estimators/neural/estimate.hpp"

#include <future>
#include <utility>

#include "estimators/neural/backends.hpp"
#include "estimators/neural/cuda/gpu_check.hpp"
#include "estimators/neural/cuda/gpu_critics.hpp"
#include "estimators/neural/finite_loop.hpp"
#include "estimators/neural/fresh_loop.hpp"

namespace infodim {
namespace {

constexpr size_t most_held = 64;  // Trials or streams whose samples are on the host at once.

/// Some trials, and the streams in which they have their slots.
struct FreshRound {
  std::span<const FreshSamples> samples;
  std::span<const FreshTrial> trials;
  std::vector<size_t> sample_of_slot;
  std::vector<FreshGroup> groups;

  void add(size_t trial, bool batched) {
    const FreshTrial& own = trials[trial];
    const int slot = std::ranges::find(sample_of_slot, own.samples) - sample_of_slot.begin();
    if (slot == sample_of_slot.size()) sample_of_slot.push_back(own.samples);
    auto group = std::ranges::find_if(groups, [&](const FreshGroup& other) {
      const FreshTrial& first = trials[other.trials[0]];
      return batched && first.architecture == own.architecture && first.training == own.training &&
             std::ranges::count(other.slots, slot) == 0;
    });
    if (group == groups.end()) group = groups.emplace(group);
    group->trials.push_back(trial);
    group->slots.push_back(slot);
  }

  GroupSettings settings_of(const FreshGroup& group, const Dataset& empty, int rows_at_once) const {
    const auto& [ignored, architecture, training] = trials[group.trials[0]];
    return {{0, empty.x.width, empty.y.width},
            std::max(rows_at_once / training.batch, 1) * training.batch,
            architecture,
            training};
  }

  void run_on_host(const Device& device, const Receiver& receive) {
    constexpr int rows_at_once = 2048;  // Enough steps that a critic's weights stay in cache for a while.
    std::vector<std::shared_ptr<Stream>> streams;
    FreshStreams all{.refill = [&](int rows) {
      for (const auto& stream : streams) stream->refill(stream->data, rows);
    }};
    for (const size_t i : sample_of_slot) {
      streams.push_back(std::make_shared<Stream>(device.gpu ? fetched(samples[i].on_gpu()) : samples[i].on_cpu()));
      all.observables.push_back(streams.back()->data.observables);
    }
    for (FreshGroup& group : groups) {
      std::vector<std::shared_ptr<Dataset>> data(streams.size());
      for (const int slot : group.slots) data[slot] = {streams[slot], &streams[slot]->data};
      auto critics = std::make_unique<HostCritics>(settings_of(group, streams[0]->data, rows_at_once), streams.size(),
                                                   host_team(device));
      critics->start(data);
      group.critics = std::move(critics);
    }
    train_on_fresh_data(all, std::exchange(groups, {}), receive, device.gpu ? device.host_threads : 1);
  }

  /// The rows never leave the card, and every group reads the views of the first.
  void run_in_kernels(const Device& device, const Receiver& receive) {
    std::vector<GpuStream> streams;
    const GpuCritics* first = nullptr;
    FreshStreams all{.refill = [&](int rows) {
      std::vector<std::future<void>> prepared(streams.size());  // On all cores, while the GPU takes the steps before.
      for (size_t i = 0; i < streams.size(); ++i)
        prepared[i] = std::async(std::launch::async, streams[i].prepare, rows);
      for (std::future<void>& own : prepared) own.get();
      for (int slot = 0; slot < streams.size(); ++slot) streams[slot].form(first->views(slot));
    }};
    for (const size_t i : sample_of_slot)
      all.observables.push_back(streams.emplace_back(samples[i].on_gpu()).empty.observables);
    for (FreshGroup& group : groups) {
      auto critics =
          std::make_unique<GpuCritics>(settings_of(group, streams[0].empty, spectrum_rows), streams.size(), first);
      for (const int slot : group.slots) critics->start(slot, streams[slot].empty.origin);
      if (!first) first = critics.get();
      group.critics = std::move(critics);
    }
    train_on_fresh_data(all, std::exchange(groups, {}), receive, device.gpu ? device.host_threads : 1);
  }
};

}  // namespace

void estimate_each(const GroupSettings& settings, const FiniteTrials& trials, const Device& device,
                   const Receiver& receive) {
  if (backend_for(settings.architecture, settings.training, device) == Backend::cuda) {
    use_checked_gpu(*device.gpu);
    GpuCritics critics(settings, slots_for(settings, trials.count));
    return train_on_finite_data(critics, trials, receive, device.host_threads);
  }
  // On a CPU a batched model gains nothing, and would make a trial's rounding depend on its company.
  const double fit = device.gpu ? node_memory_bytes() / 8 / settings.shape.bytes() : 1;
  HostCritics critics(settings, std::clamp<double>(fit, 1, most_held), host_team(device));
  train_on_finite_data(critics, trials, receive, device.gpu ? device.host_threads : 1);
}

void estimate_each(std::span<const FreshSamples> samples, std::span<const FreshTrial> trials, const Device& device,
                   const Receiver& receive) {
  if (device.gpu) use_checked_gpu(*device.gpu);
  for (size_t round = 0; round * most_held < samples.size(); ++round) {
    FreshRound in_kernels{samples, trials}, on_host{samples, trials};
    for (size_t i = 0; i < trials.size(); ++i) {
      if (trials[i].samples / most_held != round) continue;
      const Backend backend = backend_for(trials[i].architecture, trials[i].training, device);
      (backend == Backend::cuda ? in_kernels : on_host).add(i, device.gpu.has_value());
    }
    if (!in_kernels.groups.empty()) in_kernels.run_in_kernels(device, receive);
    if (!on_host.groups.empty()) on_host.run_on_host(device, receive);
  }
}

}  // namespace infodim
