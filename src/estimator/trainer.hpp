// The finite-data protocol: train, follow the held-out information, and measure at the best epoch.
#pragma once

#include <vector>

#include "estimator/critic.hpp"

namespace infodim {

struct Estimate {
  int best_epoch = 0;
  double mi_bits = 0;            ///< On the training rows, at the best epoch.
  std::vector<double> spectrum;  ///< Likewise.

  // By epoch. The last two are filled only under `trace`.
  std::vector<double> test_curve_bits, train_curve_bits, dimension_curve;

  double mi_test_bits() const { return test_curve_bits.at(best_epoch - 1); }
};

/// The order of the training rows in an epoch, counted from 1.
std::vector<int> epoch_order(int train_rows, Key origin, int epoch);

/// One pass in that order. A short last batch is dropped.
void train_epoch(Critic& critic, const Dataset& data, const Training& training, int epoch);

/// Throws if the training diverges.
Estimate train(Critic& critic, const Dataset& data, const Training& training);

}  // namespace infodim
