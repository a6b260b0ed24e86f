// The whole curve of relevance against rate, straight stretches included, which no sweep over beta can trace.
#pragma once

#include <functional>

#include "bottleneck/solver.hpp"

namespace infodim::bottleneck {

struct Curve {
  /// By rising rate, from the origin. The chords between them are reached by time-sharing.
  std::vector<Solution> points;
  double corner_rate, corner_relevance;  ///< H(Z) and I(Z; C), where it ends.
  bool converged = true;                 ///< Whether every chord is known to lie within the tolerance.

  double relevance_at(double rate) const;
};

/// `solved` is told of each beta that was tried.
Curve trace_curve(const Problem& problem, double tolerance, const Effort& effort,
                  const std::function<void(const Solution&)>& solved = {});

}  // namespace infodim::bottleneck
