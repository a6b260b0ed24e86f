// Compares the GPU's critic with the CPU's, so that a faulty card, driver or build cannot pass on a wrong number.
#pragma once

#include <functional>
#include <memory>

#include "estimators/neural/group.hpp"

namespace infodim {

/// Both views see one normal number for each row, through noise. A binary view keeps the signs.
Dataset probe_dataset(Shape shape, int train_rows, uint32_t seed);

/// Each is the largest over the layers, where it has layers. NaN if anything compared was.
struct Discrepancy {
  double initial_weights, covariance, gradient, update;  ///< Relative, in norm.
  double bits;
};

using MakeCritic =
    std::function<std::unique_ptr<Critic>(const Dataset&, const Architecture&, const Training&, const Weights&)>;

/// Measures the held-out rows and then trains for an epoch, in two of three slots on the GPU and with the other critic.
/// `gradient` compares Adam's running means after that epoch, and `update` what each weight's change gained.
Discrepancy compare_with_gpu(const GroupSettings& settings, const MakeCritic& make_other);

/// One step on bits and one on real numbers. Throws if the GPU strays further than TF32's rounding explains.
void check_gpu_training();

/// Chooses this thread's card, which the first call of a process also checks.
void use_checked_gpu(int ordinal);

}  // namespace infodim
