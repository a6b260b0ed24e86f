// The functions of the module in libtorch/, the only code that includes LibTorch's headers. The module links nothing
// of the program's: what it needs comes in its arguments.
#pragma once

#include <memory>

#include "base/device.hpp"
#include "estimators/chain_rule/inputs.hpp"
#include "estimators/neural/critic.hpp"
#include "estimators/neural/variational.hpp"

namespace infodim {

enum class Precision { float32, float64 };

/// A member of a team to be. Its data must outlive it.
struct Recruit {
  const Dataset* data;
  Weights initial;
};

/// Each computes on the calling thread alone.
struct LibTorchModule {
  /// The definition of the estimator. The recruits' data must have one shape.
  Team (*make_plain_team)(std::span<const Recruit> recruits, const Architecture& architecture, const Training& training,
                          const Device& device, Precision precision);
  /// See libtorch/chain_rule.hpp.
  std::vector<float> (*chain_rule_gains)(const Dataset& data, Rows held_out, std::span<const Classifier> classifiers,
                                         int batch, const Device& device, void (*poll)());
  /// See libtorch/variational.hpp.
  VariationalBounds (*train_variational)(const Dataset& data, const Variational& settings, const Weights& initial,
                                         const Device& device,
                                         const std::function<std::vector<int>(int epoch)>& order_of);
};

/// Loads the module, the first time.
const LibTorchModule& libtorch();

/// A team of one.
std::unique_ptr<Critic> make_plain_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial, const Device& device,
                                          Precision precision);

}  // namespace infodim
