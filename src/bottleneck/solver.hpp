// The least Lagrangian R - beta J at one beta: Blahut and Arimoto's iteration, with a search for what it misses.
#pragma once

#include <functional>

#include "bottleneck/problem.hpp"

namespace infodim::bottleneck {

struct Solution {
  double beta = 0, rate = 0, relevance = 0;
  int clusters = 1, iterations = 0;
  bool converged = true;
  double dual_gap = 0;  ///< The most that any decoder which was found could still lower the Lagrangian.
  RealMatrix encoder;   ///< q(x | t): [rows][clusters]

  double lagrangian() const { return rate - beta * relevance; }
};

struct Effort {
  int most_iterations = 20'000;
  uint32_t seed = 0;
  std::function<void(double beta, int iterations, int clusters)> watch;  ///< If set, it is told of each iteration.
};

Solution solve(const Problem& problem, double beta, const Effort& effort = {});

}  // namespace infodim::bottleneck
