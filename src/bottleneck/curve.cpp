#include "bottleneck/curve.hpp"

#include <algorithm>
#include <cmath>

namespace infodim::bottleneck {

double Curve::relevance_at(double rate) const {
  if (rate >= corner_rate) return corner_relevance;
  const auto after = std::ranges::upper_bound(points, rate, {}, &Solution::rate);
  const Solution &low = after[-1], high = after == points.end() ? Solution{0, corner_rate, corner_relevance} : *after;
  return std::lerp(low.relevance, high.relevance, (rate - low.rate) / (high.rate - low.rate));
}

Curve trace_curve(const Problem& problem, double tolerance, const Effort& effort,
                  const std::function<void(const Solution&)>& solved) {
  Curve curve{{solve(problem, 1)}, source_entropy(problem.joint), mutual_information(problem.joint)};
  const auto solve_at = [&](double beta) {
    Solution point = solve(problem, beta, effort);
    if (solved) solved(point);
    return point;
  };
  // The right-hand ends of the chords that are still to be checked, nearest last.
  std::vector<Solution> ends = {{0, curve.corner_rate, curve.corner_relevance}};
  for (double beta = 1; !ends.empty();) {
    const Solution& low = curve.points.back();
    const double rise = ends.back().relevance - low.relevance, run = ends.back().rate - low.rate;
    if (rise > tolerance) {
      Solution middle = solve_at(beta = run / rise);
      const double above = (low.rate - beta * low.relevance - middle.lagrangian()) / beta;
      if (above > tolerance && low.rate < middle.rate && middle.rate < ends.back().rate) {
        ends.push_back(std::move(middle));
        continue;
      }
      curve.converged = curve.converged && above + middle.dual_gap / beta <= 2 * tolerance;
    }
    // The corner itself may need an infinite beta. Where a finite one gives it, that is a point too.
    Solution end = ends.size() > 1 ? std::move(ends.back()) : solve_at(2 * std::max(beta, low.beta));
    if (end.rate > low.rate) curve.points.push_back(std::move(end));
    ends.pop_back();
  }
  return curve;
}

}  // namespace infodim::bottleneck
