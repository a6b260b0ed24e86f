// The finite-data protocol of trainer.hpp for many trials on a GPU, whose slots are refilled as trials stop.
#pragma once

#include <exception>
#include <functional>
#include <span>
#include <vector>

#include "estimators/neural/cuda/gpu_critics.hpp"
#include "estimators/neural/trainer.hpp"

namespace infodim {

struct TrialOutcome {
  size_t trial = 0;
  Estimate estimate;
  Values observables;
  std::exception_ptr failure;  ///< If set, the trial could not be drawn, or diverged.
};

struct TrialQueue {
  size_t trials;
  /// Fills the views with the data of the trials from `first` on.
  std::function<std::vector<Drawn>(size_t first, std::span<const GpuViews> views)> draw;
  /// Called once for each trial, within an epoch of its end.
  std::function<void(TrialOutcome)> deliver;
};

void train_group(GpuCritics& critics, const TrialQueue& queue);

}  // namespace infodim
