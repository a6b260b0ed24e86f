// Times the standard workloads on one core or one GPU: the tuned and the plain path, and the hardware's own floor.
#pragma once

#include <cmath>

#include "base/device.hpp"

namespace infodim::bench {

/// NaN where it was not measured. On a GPU a trial's time is its group's, over the group's size.
struct Timing {
  double tuned_seconds = NAN, plain_seconds = NAN;
  double floor_seconds = NAN;  ///< The longer of its arithmetic and Adam's traffic, at the device's measured rates.
  int trials_together = 0;     ///< These two are a GPU's.
  double spin_updates_per_ns = 0;
};

/// W(L): 100 epochs of the default trial at N = 10,000, each with its held-out evaluation, and sampling aside. At least
/// `epochs` of them are timed.
Timing trial(int L, int epochs, const Device& device, bool with_plain);

/// F: a trial of 20,000 steps on the default Gaussian source, drawing included. Its time is its share of a sweep over
/// eight values of kz, and on a GPU over eight seeds too. A core's plain time is that of one trial alone.
Timing fresh(const Device& device, bool with_plain);

/// S(L): an independent Swendsen-Wang sample at Tc. The plain time is always one core's.
Timing sample(int L, const Device& device);

}  // namespace infodim::bench
