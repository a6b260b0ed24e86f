#include "scaling/crossings.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace infodim::scaling {
namespace {

/// By the polynomial through the two points on each side. The error is that of the next point.
Point interpolate(const Curve& curve, double control) {
  const std::vector<Point>& points = curve.points;
  const size_t next = std::ranges::lower_bound(points, control, {}, &Point::control) - points.begin();
  const size_t first = std::max(next, 2UL) - 2, end = std::min(next + 2, points.size());
  double value = 0;
  for (size_t i = first; i < end; ++i) {
    double weight = 1;
    for (size_t j = first; j < end; ++j) {
      if (j != i) weight *= (control - points[j].control) / (points[i].control - points[j].control);
    }
    value += weight * points[i].value;
  }
  return {control, value, points[std::min(next, points.size() - 1)].error};
}

/// The larger size's controls that the smaller one spans.
std::vector<double> shared_controls(const Curve& a, const Curve& b) {
  std::vector<double> controls;
  for (const Point& point : b.points) {
    if (point.control >= a.points.front().control && point.control <= a.points.back().control) {
      controls.push_back(point.control);
    }
  }
  return controls;
}

/// The change of sign that best divides the gaps into those of one sign and those of the other, provided that each
/// side has a gap of `significance` errors.
std::optional<Point> crossing(const Curve& a, const Curve& b, double significance) {
  const std::vector<double> controls = shared_controls(a, b);
  const auto gap = [&](double control) {
    const Point first = interpolate(a, control), second = interpolate(b, control);
    return (first.value - second.value) / std::hypot(first.error, second.error);
  };
  std::vector<double> gaps;
  gaps.reserve(controls.size());
  for (const double control : controls) gaps.push_back(gap(control));

  // Where the running sum of gaps is farthest from half their total, the two sides differ most.
  const double total = mean(gaps) * static_cast<double>(gaps.size());
  size_t best = 0;
  double running = 0, widest = 0;
  for (size_t i = 1; i < gaps.size(); ++i) {
    running += gaps[i - 1];
    const double sign = gaps[i - 1] > 0 ? 1 : -1, contrast = sign * (2 * running - total);
    if (sign * gaps[i] > 0 || !(contrast > widest)) continue;
    widest = contrast;
    best = i;
  }
  if (best == 0) return std::nullopt;
  const double sign = gaps[best - 1] > 0 ? 1 : -1;
  if (std::none_of(gaps.begin(), gaps.begin() + best, [&](double z) { return sign * z >= significance; }) ||
      std::none_of(gaps.begin() + best, gaps.end(), [&](double z) { return -sign * z >= significance; })) {
    return std::nullopt;
  }
  double low = controls[best - 1], high = controls[best];
  for (int halving = 0; halving < 30; ++halving) (sign * gap((low + high) / 2) > 0 ? low : high) = (low + high) / 2;
  return interpolate(b, low);
}

/// Where the gap vanishes between two controls if it is a straight line times an exponential, through a third point
/// beyond one of them (Ridders, 1979). Each gap must have the sign of its side.
double ridders_root(std::array<Point, 3> gaps, double low, double high) {
  std::ranges::sort(gaps, {}, &Point::control);
  const auto bend = [&](double root) {
    const auto rate = [&](const Point& left, const Point& right) {
      return std::log(right.value / (right.control - root) * (left.control - root) / left.value) /
             (right.control - left.control);
    };
    return rate(gaps[1], gaps[2]) - rate(gaps[0], gaps[1]);
  };
  const bool starts_above = gaps[0].control == low;  // The logarithm diverges at either end.
  for (int halving = 0; halving < 30; ++halving)
    ((bend((low + high) / 2) > 0) == starts_above ? low : high) = (low + high) / 2;
  return low;
}

/// How far the true crossing may lie from `control`, because only the grid of `own` was measured. The gap between two
/// curves dies away on either side, which a polynomial follows badly, so this is the distance to Ridders's two roots.
double interpolation_error(const Curve& own, const Curve& other, double control) {
  const std::vector<double> controls = shared_controls(other, own);
  if (controls.size() < 2) return 0;
  const size_t right =
      std::clamp<size_t>(std::ranges::lower_bound(controls, control) - controls.begin(), 1, controls.size() - 1);
  const auto gap = [&](size_t i) {
    const Point first = interpolate(own, controls[i]), second = interpolate(other, controls[i]);
    const double size = std::abs(first.value - second.value), noise = std::hypot(first.error, second.error);
    const bool is_outer = i + 1 < right || i > right;  // Noise there must not pass for a steep fall.
    return Point{controls[i], (i < right ? -1 : 1) * std::max(size, is_outer ? noise : 1e-9 * noise)};
  };
  std::vector<double> squares;
  for (const size_t outer : {right - 2, right + 1}) {
    if (outer >= controls.size()) continue;
    const double root = ridders_root({gap(outer), gap(right - 1), gap(right)}, controls[right - 1], controls[right]);
    squares.push_back(std::pow(root - control, 2));
  }
  return squares.empty() ? (controls[1] - controls[0]) / 3 : std::sqrt(mean(squares));
}

}  // namespace

std::vector<Crossing> find_crossings(const Curves& curves) {
  std::vector<Crossing> crossings;
  Random random = bootstrap_stream();
  for (size_t c = 0; c + 1 < curves.size(); ++c) {
    const std::optional<Point> found = crossing(curves[c], curves[c + 1], 3);
    if (!found) continue;
    std::vector<double> positions, values;
    for (int i = 0; i < replica_count; ++i) {
      const Curve smaller = resample(curves[c], random), larger = resample(curves[c + 1], random);
      if (const std::optional<Point> again = crossing(smaller, larger, 0)) {
        positions.push_back(again->control);
        values.push_back(again->value);
      }
    }
    const double grid = std::max(interpolation_error(curves[c], curves[c + 1], found->control),
                                 interpolation_error(curves[c + 1], curves[c], found->control));
    const auto value_at = [&](double shift) { return interpolate(curves[c], found->control + shift).value; };
    crossings.push_back({curves[c].size,
                         curves[c + 1].size,
                         {found->control, std::hypot(bootstrap_error(positions), grid)},
                         {found->value, std::hypot(bootstrap_error(values), (value_at(grid) - value_at(-grid)) / 2)},
                         grid});
  }
  return crossings;
}

}  // namespace infodim::scaling
