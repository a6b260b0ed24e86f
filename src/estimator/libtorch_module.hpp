// The functions of the module in libtorch/, the only code that includes LibTorch's headers. The module links nothing
// of the program's: what it needs comes in its arguments.
#pragma once

#include <memory>

#include "base/device.hpp"
#include "estimator/critic.hpp"

namespace infodim {

enum class Precision { float32, float64 };

/// Each computes on the calling thread alone.
struct LibTorchModule {
  /// The definition of the estimator. `data` must outlive the critic.
  std::unique_ptr<Critic> (*make_plain_critic)(const Dataset& data, const Architecture& architecture,
                                               const Training& training, const Weights& initial, const Device& device,
                                               Precision precision);
};

/// Loads the module, the first time.
const LibTorchModule& libtorch();

}  // namespace infodim
