// The finite-data protocol: train, follow the held-out information, and measure at the best epoch.
#pragma once

#include "estimators/neural/group.hpp"

namespace infodim {

/// Samples with symmetries are measured, in the end, through as many of those as give so many rows.
inline constexpr int symmetric_rows_measured = 16'000;

/// The order of the training rows in an epoch, counted from 1. A short last batch is dropped.
std::vector<int> epoch_order(int train_rows, Key origin, int epoch);

/// Slots are refilled as trials stop.
void train_on_finite_data(CriticGroup& critics, const FiniteTrials& trials, const Receiver& receive,
                          int host_threads = 1);

}  // namespace infodim
