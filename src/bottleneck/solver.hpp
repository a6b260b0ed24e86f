// The least Lagrangian R - beta J at one beta: Blahut and Arimoto's iteration, with a search for what it misses.
#pragma once

#include <functional>

#include "base/random.hpp"
#include "bottleneck/tables.hpp"

namespace infodim::bottleneck {

/// The cost of an iteration grows with each of these.
inline constexpr int most_classes = 100'000, most_targets = 4096;

/// What every iteration on a joint table shares: its marginals, and the score of a decoder for each row.
struct Problem {
  /// Throws BadInput past those limits.
  explicit Problem(const RealMatrix& joint);

  RealMatrix joint, conditionals;  ///< p(t, c) and p(c | t)
  Eigen::VectorXd source;          ///< p(t)
  Eigen::RowVectorXd target;       ///< p(c)
  Eigen::ArrayXd divergences;      ///< Of each row's conditional from p(c).

  /// [rows][decoders]: the mean, over p(c | t), of ln(r(c) / p(c)). Each decoder r is a row.
  RealMatrix scores(const RealMatrix& decoders) const;

  /// Decoders to start from: the rows' conditionals, or a selection if they are many, and then random mixtures.
  RealMatrix starts(int mixtures, Random& random) const;
};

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
  /// If set, it is told of the beta, the iterations and the clusters so far at each iteration, and of all at the end.
  std::function<void(const Solution& point, bool is_solved)> watch;
};

Solution solve(const Problem& problem, double beta, const Effort& effort = {});

/// The two values of beta at which the constant code stops being best. Both are infinite for independent variables.
struct CriticalBetas {
  double onset;     ///< Beyond it, some code has a negative Lagrangian.
  double spectral;  ///< Beyond it, the constant code is unstable. Never below the onset.
};

CriticalBetas critical_betas(const Problem& problem, uint32_t seed = 0);

}  // namespace infodim::bottleneck
