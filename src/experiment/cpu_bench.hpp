// Times the tuned and the plain paths on one core, beside the floor that the core itself sets.
#pragma once

namespace infodim {

/// Seconds for workload W(L): 100 epochs of the default trial at N = 10,000, each with its held-out evaluation.
struct TrialBench {
  double tuned_seconds, plain_seconds;
  double floor_seconds;  ///< The longer of its vector operations and Adam's traffic, at this core's measured rates.
};

/// Times at least `epochs` epochs after a warm-up, and extrapolates from their median. The plain time is NaN unless
/// it is wanted.
TrialBench bench_trial(int L, int epochs, bool with_plain);

/// Seconds for workload F: a trial of 20,000 steps on the default Gaussian source, drawing included. The tuned time is
/// a trial's share of a sweep over `together` values of kz, and the plain time that of one trial alone.
TrialBench bench_fresh(int together, bool with_plain);

/// Swendsen-Wang at Tc.
struct SamplerBench {
  double tuned_seconds, plain_seconds;  ///< For one independent sample.
  int spacing;                          ///< Its sweeps.
};

SamplerBench bench_sampler(int L);

}  // namespace infodim
