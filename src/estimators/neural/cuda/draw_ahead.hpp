// Draws a group's next samples on a second thread, and so in a second stream, while the card trains.
#pragma once

#include <deque>
#include <future>

#include "estimators/neural/estimate.hpp"
#include "kernels/cuda/device.hpp"

namespace infodim {

class DrawAhead {
 public:
  /// Keeps the samples of up to `spares` trials ready, in views of this shape.
  DrawAhead(const GpuViews& shape, int spares);

  /// Puts the samples of the trials from `first` on into these views. Calls must take the trials in turn.
  std::vector<Drawn> fill(const FiniteTrials& trials, size_t first, std::span<const GpuViews> views);

 private:
  kernels::cuda::DeviceArray<uint32_t> memory_;
  std::deque<GpuViews> spares_;  ///< The first of them hold the ready trials.
  std::deque<Drawn> ready_;
  std::future<std::vector<Drawn>> drawing_;
};

}  // namespace infodim
