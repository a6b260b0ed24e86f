// The functions of the module made of the torch/ folders, the only code that includes LibTorch's headers. The module
// links nothing of the program's: what it needs comes in its arguments.
#pragma once

#include <memory>

#include "base/device.hpp"
#include "estimators/chain_rule/chain_rule.hpp"
#include "estimators/neural/critic.hpp"

namespace infodim {

/// The variational bottleneck (Alemi et al., 2017), for comparison: a normal code with a unit normal prior.
struct Variational {
  double beta = 1;  ///< The rate's weight in the loss is 1 / beta, reached linearly over the first third of the steps.
  int kz = 2, width = 128;
  double learning_rate = 1e-3;
  int batch = 256, epochs = 60;
};

/// In nats, on the held-out rows.
struct VariationalBounds {
  double rate;           ///< The mean divergence from the prior, an upper bound.
  double cross_entropy;  ///< The label's entropy, less this, is a lower bound on the relevance.
};

/// Y holds the label. `initial` is the encoder's three layers and then the decoder's. `order_of` gives an epoch's rows.
VariationalBounds train_variational(const Dataset& data, const Variational& settings, const Weights& initial,
                                    const Device& device, const std::function<std::vector<int>(int epoch)>& order_of);

enum class Precision { float32, float64 };

/// The definition of the estimator. The members' data must have one shape.
Team make_plain_team(std::span<const TeamMember> joining, const Architecture& architecture, const Training& training,
                     const Device& device, Precision precision);

/// For each row, in nats: the log losses of the classifiers without X, less those of the classifiers with it. The
/// training rows come first, then those of `held_out`. Calls `poll`, which may throw, between batches.
std::vector<float> chain_rule_gains(const Dataset& data, Rows held_out, std::span<const Classifier> classifiers,
                                    int batch, const Device& device, void (*poll)());

/// The program reaches those functions through this alone. Each computes on the calling thread.
struct LibTorchModule {
  decltype(&infodim::make_plain_team) make_plain_team;
  decltype(&infodim::chain_rule_gains) chain_rule_gains;
  decltype(&infodim::train_variational) train_variational;
  void (*release_cache)();
};

/// Loads the module, the first time.
const LibTorchModule& libtorch();

/// Returns the GPU memory that LibTorch keeps for reuse, if it has been loaded.
void release_libtorch_cache();

}  // namespace infodim
