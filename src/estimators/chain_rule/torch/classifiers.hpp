// Fits the chain rule's classifiers as one batched model: logistic regressions with one tanh unit each.
#pragma once

#include <span>
#include <vector>

#include "base/device.hpp"
#include "estimators/chain_rule/inputs.hpp"

namespace infodim {

/// For each row, in nats: the log losses of the classifiers without X, less those of the classifiers with it. The
/// training rows come first, then those of `held_out`. Calls `poll`, which may throw, between batches.
std::vector<float> chain_rule_gains(const Dataset& data, Rows held_out, std::span<const Classifier> classifiers,
                                    int batch, const Device& device, void (*poll)());

}  // namespace infodim
