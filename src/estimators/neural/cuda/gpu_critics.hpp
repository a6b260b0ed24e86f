// Many same-shaped hybrid critics as one batched model on the calling thread's GPU, each in a slot with its own data.
#pragma once

#include <functional>
#include <vector>

#include "estimators/neural/cuda/draw_ahead.hpp"
#include "estimators/neural/cuda/gpu_layout.hpp"
#include "estimators/neural/group.hpp"
#include "kernels/cuda/device.hpp"

namespace infodim {

/// How many of these trials to train at once: as many as keep the GPU busy and fit in its memory, but at least one.
int slots_for(const GroupSettings& settings, size_t trials);

class GpuCritics final : public CriticGroup {
 public:
  /// Throws std::bad_alloc if they do not fit. They may read the views of another group, with the same shape and slots.
  GpuCritics(const GroupSettings& settings, int slots, const GpuCritics* views_of = nullptr);

  /// For the source to fill.
  GpuViews views(int slot) const;

  /// Gives the slot initial_weights(), and a fresh optimiser.
  void start(int slot, Key origin);

  /// A few chains cannot fill the card, and an empty slot costs nothing, so sampling waits for several.
  bool takes_trials(size_t running) const override { return 4 * running <= 3 * slots; }
  std::vector<Drawn> load(const FiniteTrials& trials, size_t first, const std::vector<int>& free) override;
  void set_order(int slot, const std::vector<int>& order) override;
  void cut_anew(int slot, Rows rows, uint32_t round) override { cutters_[slot](views(slot), rows, round); }
  void train_steps(const std::vector<int>& chosen, int steps) override;
  std::vector<double> step_nats(int slot) const override;
  std::vector<Measurement> measure(const std::vector<int>& chosen, Rows rows, Measure what) override;
  Embeddings embed(int slot, Rows rows) override;

  /// Each slot has Stopping::most_snapshots() places.
  void save(int slot, int place) override;
  void restore(int slot, int place) override;

  /// As in Critic, except that the head's output bias reads zero.
  Weights weights(int slot) const override { return collect(of_slot(layout_.group.value, slot)); }
  Weights momentum(int slot) const { return collect(of_slot(layout_.group.mean, slot)); }

 private:
  const kernels::cuda::Group& choose(const std::vector<int>& chosen);
  void queue_step() const;
  void pace(int rows);
  Weights collect(const float* parameters) const;

  Weights shapes_;
  GpuLayout layout_;
  std::vector<kernels::cuda::DeviceArray<void>> memory_;
  kernels::cuda::DeviceArray<int> chosen_;
  std::vector<int> chosen_slots_, orders_;
  std::vector<GpuCutter> cutters_;  ///< By slot.
  bool orders_changed_ = false;
  std::function<void()> step_;  ///< queue_step() as a graph, which holds for any `step_slots_` slots.
  int step_slots_ = 0;
  double queued_operations_ = 0;
  std::optional<DrawAhead> ahead_;
};

}  // namespace infodim
