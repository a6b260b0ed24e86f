// Trains the trials of studies: one to a thread on a CPU, and as groups on a GPU.
#pragma once

#include "estimators/neural/estimate.hpp"
#include "verdict/study.hpp"

namespace infodim::verdict {

struct Trainer {
  Device device;
  int threads = 1;

  /// Costs are in any unit. `ended` is called after each trial, from one thread at a time.
  std::function<void(size_t trials, double cost)> begun = [](size_t, double) {};
  std::function<void(double cost)> ended = [](double) {};

  /// For each study, in the order of its trials. Each fold's first real trial has its weights. Where something is
  /// given, the bits are those beyond what it tells alone. Throws if any trial fails.
  std::vector<std::vector<Estimate>> run(std::span<const Study> studies) const;
};

}  // namespace infodim::verdict
