// The two values of beta at which the constant code stops being best. Both are infinite for independent variables.
#pragma once

#include "bottleneck/problem.hpp"

namespace infodim::bottleneck {

struct CriticalBetas {
  double onset;     ///< Beyond it, some code has a negative Lagrangian.
  double spectral;  ///< Beyond it, the constant code is unstable. Never below the onset.
};

CriticalBetas critical_betas(const Problem& problem, uint32_t seed = 0);

}  // namespace infodim::bottleneck
