// What is read from a trained critic, in the same way on every back end and from either loop.
#pragma once

#include "estimators/neural/group.hpp"

namespace infodim {

/// A trial that has left its slot, with all that is needed of its critic.
struct EndedTrial {
  size_t trial = 0;
  Estimate estimate;
  std::exception_ptr failure;
  std::vector<double> covariance;
};

/// Completes the estimate and hands it on. This is the host's work alone, which it can do while a GPU trains.
void read_out(EndedTrial ended, const GroupSettings& settings, const Receiver& receive);

}  // namespace infodim
