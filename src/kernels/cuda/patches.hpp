// Weighted sums of a patch's features over whole snapshots.
#pragma once

#include "kernels/patches.hpp"

namespace infodim::kernels::cuda {

struct PatchSums {
  Patches patches;
  const float* snapshots;  ///< [count][sites][channels]
  const float* weights;    ///< [hidden][inputs]
  const float* windows;    ///< [sites][window_count]: what each site counts in each sum.
  int count, window_count;
  float* sums;  ///< [count][features][window_count]
};

void sum_patches(const PatchSums& job);

}  // namespace infodim::kernels::cuda
