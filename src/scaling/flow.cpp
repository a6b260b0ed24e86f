#include "scaling/flow.hpp"

#include <ranges>

#include "scaling/crossings.hpp"
#include "scaling/least_squares.hpp"

namespace infodim::scaling {
namespace {

std::optional<Point> value_between(const Curve& curve, double control) {
  const auto right = std::ranges::lower_bound(curve.points, control, {}, &Point::control);
  if (right != curve.points.end() && right->control == control) return *right;
  if (right == curve.points.begin() || right == curve.points.end()) return {};
  return interpolate(curve, control, Interpolation::line);
}

/// The slopes are small for the range of the levels, and do not grow along it as any nu below 2 would make them.
bool stands_still(std::span<const Flow> flows) {
  const auto [lowest, highest] = std::ranges::minmax(flows, {}, &Flow::level);
  const double range = highest.level - lowest.level;
  if (!std::isfinite(range) || range == 0) return false;
  std::vector<Point> points;
  for (const auto& [control, size, level, slope] : flows) {
    if (std::abs(slope.value) > 0.15 * range + 2 * slope.error) return false;
    points.push_back({level - (lowest.level + highest.level) / 2, slope.value, slope.error});
  }
  const Solution line = fit_polynomial(points, 2);
  const auto [inverse_nu, error] = line.coefficients[1];
  return std::abs(line.coefficients[0].value) < 0.2 * range &&
         std::abs(inverse_nu) < std::min(0.5 - 2 * error, 0.15 + 2 * error);
}

}  // namespace

int Flow::sign(double least) const {
  return std::abs(slope.value) > std::max(clear_errors * slope.error, least) ? (slope.value > 0 ? 1 : -1) : 0;
}

std::vector<Flow> flows_of(const Curves& curves) {
  std::vector<Flow> flows;
  Window covered{INFINITY, -INFINITY};
  for (size_t top = curves.size(); top-- > 1;) {
    const Curve& largest = curves[top];
    for (const Point& own : largest.points) {
      if (covered.holds(own.control)) continue;
      std::vector<Point> by_size = {{0, own.value, own.error}};
      for (const Curve& other : std::span(curves).first(top) | std::views::reverse) {
        const std::optional<Point> there = value_between(other, own.control);
        if (there && std::isfinite(there->value) && (by_size.size() < 2 || 4 * other.size >= largest.size))
          by_size.push_back({std::log(other.size / largest.size), there->value, there->error});
      }
      if (std::isinf(own.value)) {
        flows.push_back({own.control, largest.size, own.value, {1, 0}});
      } else if (by_size.size() > 1) {
        flows.push_back({own.control, largest.size, own.value, fit_polynomial(by_size, 2).coefficients[1]});
      }
    }
    covered = {std::min(covered.low, largest.points.front().control),
               std::max(covered.high, largest.points.back().control)};
  }
  std::ranges::sort(flows, {}, &Flow::control);
  return flows;
}

std::span<const Flow> critical_stretch(std::span<const Flow> flows) {
  for (size_t count = flows.size(); count >= 3; --count) {
    for (size_t first = 0; first + count <= flows.size(); ++first) {
      if (stands_still(flows.subspan(first, count))) return flows.subspan(first, count);
    }
  }
  return {};
}

}  // namespace infodim::scaling
