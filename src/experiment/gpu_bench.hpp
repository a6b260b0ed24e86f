// Times the GPU path on the standard workload, beside the floor that the card itself sets.
#pragma once

namespace infodim {

struct GpuBench {
  double trial_seconds;  ///< For 100 epochs at N = 10,000, sampling aside: the group's time over its size.
  double plain_seconds;  ///< Likewise for a batched model in LibTorch, on the same card; NaN unless it is wanted.
  int trials_together;
  double floor_seconds;        ///< For such a trial, at the card's measured copy bandwidth and product rate.
  double spin_updates_per_ns;  ///< Swendsen-Wang at Tc.
};

/// Times `epochs` epochs on the GPU with this ordinal, and extrapolates.
GpuBench bench_gpu(int L, int epochs, int gpu, bool with_plain);

/// Seconds for a trial of workload F, in a group of eight values of kz by eight seeds.
double bench_gpu_fresh(int gpu, bool plain);

}  // namespace infodim
