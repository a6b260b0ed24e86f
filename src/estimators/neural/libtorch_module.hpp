// The functions of the module made of the torch/ folders, the only code that includes LibTorch's headers. The module
// links nothing of the program's: what it needs comes in its arguments.
#pragma once

#include <memory>

#include "base/device.hpp"
#include "estimators/chain_rule/inputs.hpp"
#include "estimators/neural/critic.hpp"
#include "estimators/neural/variational.hpp"

namespace infodim {

enum class Precision { float32, float64 };

/// Each computes on the calling thread alone.
struct LibTorchModule {
  /// The definition of the estimator. The members' data must have one shape.
  Team (*make_plain_team)(std::span<const TeamMember> joining, const Architecture& architecture,
                          const Training& training, const Device& device, Precision precision);
  /// See chain_rule/torch/classifiers.hpp.
  std::vector<float> (*chain_rule_gains)(const Dataset& data, Rows held_out, std::span<const Classifier> classifiers,
                                         int batch, const Device& device, void (*poll)());
  /// See torch/variational.hpp.
  VariationalBounds (*train_variational)(const Dataset& data, const Variational& settings, const Weights& initial,
                                         const Device& device,
                                         const std::function<std::vector<int>(int epoch)>& order_of);
  void (*release_cache)();
};

/// Loads the module, the first time.
const LibTorchModule& libtorch();

/// Returns the GPU memory that LibTorch keeps for reuse, if it has been loaded.
void release_libtorch_cache();

/// A team of one.
std::unique_ptr<Critic> make_plain_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial, const Device& device,
                                          Precision precision);

}  // namespace infodim
