// Many same-shaped hybrid critics as one batched model on the calling thread's GPU, each in a slot with its own data.
#pragma once

#include <functional>
#include <vector>

#include "data/gpu_dataset.hpp"
#include "estimators/neural/cuda/gpu_layout.hpp"
#include "estimators/neural/weights.hpp"
#include "kernels/cuda/memory.hpp"

namespace infodim {

struct Measurement {
  double bits = 0;                 ///< As information_bits() defines it.
  std::vector<double> covariance;  ///< As cross_covariance() does.
};

enum class Measure { bits, covariance, both };

/// How many of these trials to train at once: as many as keep the GPU busy and fit in that share of its free memory,
/// but at least one.
int slots_for(const GroupSettings& settings, size_t trials, double memory_share);

class GpuCritics {
 public:
  /// Throws std::bad_alloc if they do not fit. They may read the views of another group, with the same shape and slots.
  GpuCritics(const GroupSettings& settings, int slots, const GpuCritics* views_of = nullptr);

  const GroupSettings& settings() const { return settings_; }
  int slots() const { return slots_; }

  /// For the source to fill.
  GpuViews views(int slot) const;

  /// Gives the slot initial_weights(), and a fresh optimiser.
  void start(int slot, Key origin);

  /// For the slot's next epoch. Touches only the host, so it may be called while the GPU trains.
  void set_order(int slot, const std::vector<int>& order);

  /// Queues steps of these slots on their next batches, and may return before they end.
  void train_steps(const std::vector<int>& slots, int steps);
  void train_epoch(const std::vector<int>& slots) { train_steps(slots, layout_.group.batches_per_epoch); }

  /// On fresh data, each step's estimate on its own batch.
  std::vector<double> step_nats(int slot) const;

  std::vector<Measurement> measure(const std::vector<int>& slots, Rows rows, Measure what);

  /// Each slot has Stopping::most_snapshots() places for a copy of its weights.
  void save(int slot, int place);
  void restore(int slot, int place);

  /// As in Critic, except that the head's output bias reads zero.
  Weights weights(int slot) const { return collect(of_slot(layout_.group.value, slot)); }
  Weights momentum(int slot) const { return collect(of_slot(layout_.group.mean, slot)); }

 private:
  const kernels::cuda::Group& choose(const std::vector<int>& slots);
  void queue_step() const;
  void pace(int rows);
  Weights collect(const float* parameters) const;

  GroupSettings settings_;
  int slots_;
  Weights shapes_;
  GpuLayout layout_;
  std::vector<kernels::cuda::DeviceArray<void>> memory_;
  kernels::cuda::DeviceArray<int> chosen_;
  std::vector<int> chosen_slots_, orders_;
  bool orders_changed_ = false;
  std::function<void()> step_;  ///< queue_step() as a graph, which holds for any `step_slots_` slots.
  int step_slots_ = 0;
  double queued_operations_ = 0;
};

}  // namespace infodim
