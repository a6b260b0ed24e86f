// The finite-data protocol: train, follow the held-out information, and measure at the best epoch.
#pragma once

#include <exception>
#include <functional>
#include <vector>

#include "estimators/neural/critic.hpp"

namespace infodim {

struct Estimate {
  int best_epoch = 0;            ///< 0 on fresh data.
  double mi_bits = 0;            ///< On the training rows, at the best epoch.
  double mi_test_bits = 0;       ///< On the held-out rows, likewise.
  std::vector<double> spectrum;  ///< From the training rows; empty if the critic has no encoders.

  // By epoch, or on fresh data by step. The last two are filled only under `trace`.
  std::vector<double> test_curve_bits, train_curve_bits, dimension_curve;
};

/// Receives each member of a team as it ends, by its place: its estimate, or else why there is none.
using Conclude = std::function<void(size_t member, Estimate estimate, std::exception_ptr failure)>;

/// The order of the training rows in an epoch, counted from 1.
std::vector<int> epoch_order(int train_rows, Key origin, int epoch);

/// One pass in that order. A short last batch is dropped.
void train_epoch(Critic& critic, const Dataset& data, const Training& training, int epoch);

/// Leaves the critic with the best epoch's weights, unless stop_fraction is below 1. Throws if the training diverges.
Estimate train(Critic& critic, const Dataset& data, const Training& training);

/// The same for a team, with each member's data. A member leaves once it is concluded.
void train(Team& team, std::span<const Dataset> data, const Training& training, const Conclude& conclude);

}  // namespace infodim
