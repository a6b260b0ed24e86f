#include "scaling/refine/locate.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace infodim::scaling {
namespace {

constexpr double clear_errors = 3;  // Standard errors.

/// One seed has none. Then only what stands out from a hundredth of the curve's range is believed.
Curves with_errors(Curves curves) {
  for (Curve& curve : curves) {
    const auto [bottom, top] = std::ranges::minmax(curve.points, {}, &Point::value);
    for (Point& point : curve.points) {
      if (!(point.error > 0)) point.error = (top.value - bottom.value) / 100;
    }
  }
  return curves;
}

/// The slope from point i - 1 to point i, less what noise could give.
double sure_slope(std::span<const Point> points, size_t i) {
  const Point &left = points[i - 1], &right = points[i];
  return (std::abs(right.value - left.value) - 2 * std::hypot(left.error, right.error)) /
         (right.control - left.control);
}

size_t steepest(std::span<const Point> points) {
  return std::ranges::max(std::views::iota(1UL, points.size()), {}, [&](size_t i) { return sure_slope(points, i); });
}

/// The inner end of the plateau that the curve has at one end; undefined if it has none. A run of points within each
/// other's noise is a plateau only if the curve is far steeper elsewhere.
double plateau_end(std::vector<Point> points, bool at_low_end) {
  const auto [bottom, top] = std::ranges::minmax(points, {}, &Point::value);
  const double slope = sure_slope(points, steepest(points));
  if (!at_low_end) std::ranges::reverse(points);
  const auto tolerance = [&](size_t i) {
    // A gap grows without bound, so a hundredth of its range may lie far beyond Tc.
    return std::min((top.value - bottom.value) / 100, std::abs(points[0].value)) +
           2 * std::hypot(points[0].error, points[i].error);
  };
  size_t last = 0;
  while (last + 1 < points.size() && std::abs(points[last + 1].value - points[0].value) < tolerance(last + 1)) ++last;
  const bool is_flat = std::abs(points[last].control - points[0].control) * slope > 4 * tolerance(last);
  return is_flat && last + 1 < points.size() ? points[last].control : undefined;
}

/// The error includes that of the straight line.
std::optional<Point> point_at(const Curve& curve, double control) {
  const auto right = std::ranges::lower_bound(curve.points, control, {}, &Point::control);
  if (right != curve.points.end() && right->control == control) return *right;
  if (right == curve.points.begin() || right == curve.points.end()) return {};
  const double place = (control - right[-1].control) / (right->control - right[-1].control);
  return Point{
      control, std::lerp(right[-1].value, right->value, place),
      std::hypot(std::max(right[-1].error, right->error), (right->value - right[-1].value) * place * (1 - place))};
}

/// By control: how many errors the largest size measured there lies above the smaller one that differs most clearly.
std::map<double, double> excesses(const Curves& curves) {
  std::map<double, double> found;
  for (size_t larger = curves.size(); larger-- > 1;) {
    for (const Point& point : curves[larger].points) {
      const auto [own, is_new] = found.try_emplace(point.control, 0);
      for (size_t smaller = 0; is_new && smaller < larger; ++smaller) {
        const std::optional<Point> other = point_at(curves[smaller], point.control);
        const double excess = other ? (point.value - other->value) / std::hypot(point.error, other->error) : 0;
        if (std::abs(excess) > std::abs(own->second)) own->second = excess;
      }
    }
  }
  return found;
}

/// Narrows the range between the plateaus. Far from Tc, noise and lattice effects give either sign, so the walk starts
/// from a plateau and ends at the first point that is clearly beyond Tc.
void narrow(Location& found, const Curves& curves, bool rises) {
  const bool upwards = !std::isnan(found.low) || std::isnan(found.high);
  std::vector<std::pair<double, double>> beyond;
  for (const auto& [control, excess] : excesses(curves)) {
    if (!(control <= found.low) && !(control >= found.high))
      beyond.emplace_back(control, rises == upwards ? excess : -excess);
  }
  if (!upwards) std::ranges::reverse(beyond);
  for (size_t i = 0; i < beyond.size(); ++i) {
    const auto [control, evidence] = beyond[i];
    if (evidence < -clear_errors) (upwards ? found.low : found.high) = control;
    if (evidence < clear_errors || (i + 1 < beyond.size() && beyond[i + 1].second < 0 && evidence < 2 * clear_errors))
      continue;
    (upwards ? found.high : found.low) = control;
    return;
  }
}

/// An end that the data leave open is put beyond the grid, but never across zero: a temperature has no other side.
Location completed(Location found, std::span<const Point> points) {
  const double first = points.front().control, last = points.back().control, span = last - first;
  const bool no_low = std::isnan(found.low), no_high = std::isnan(found.high);
  found.look = no_low && no_high ? "wider" : no_low ? "lower" : no_high ? "higher" : "";
  const auto reach = [&](bool is_outside, double step) {
    return span == 0 ? std::max(std::abs(first) / 2, 0.1) : is_outside ? std::max(step, span / 2) : step;
  };
  const size_t next = std::min(points.size() - 1, 1UL);
  if (no_low) {
    const double from = std::fmin(first, found.high);
    found.low = from - reach(no_high || found.high <= first, points[next].control - first);
    if (from >= 0) found.low = std::max(found.low, from / 2);
  }
  if (no_high) {
    const double from = std::fmax(last, found.low);
    found.high = from + reach(no_low || found.low >= last, last - points[points.size() - 1 - next].control);
  }
  return found;
}

}  // namespace

Location locate(const Curves& measured, bool cross) {
  const Curves curves = with_errors(measured);
  const Curve& largest = *std::ranges::max_element(
      curves, {}, [](const Curve& curve) { return std::pair(std::min(curve.points.size(), 3UL), curve.size); });
  const std::vector<Point>& points = largest.points;
  const auto [bottom, top] = std::ranges::minmax(points, {}, &Point::value);
  if (top.value - bottom.value <= 4 * std::hypot(top.error, bottom.error)) return completed({}, points);

  Location found{plateau_end(points, true), plateau_end(points, false)};
  if (found.low >= found.high) found = {};
  if (cross && curves.size() > 1) {
    narrow(found, curves, top.control > bottom.control);
  } else {
    // A finite lattice changes fastest a little to one side of Tc.
    const size_t right = steepest(points);
    if (right > 1) found.low = std::fmax(found.low, points[right - 2].control);
    if (right + 1 < points.size()) found.high = std::fmin(found.high, points[right + 1].control);
  }
  return completed(found, points);
}

bool is_coarse(const Curves& curves) {
  if (curves.empty() || curves.back().points.size() < 2) return false;
  const std::vector<Point>& points = curves.back().points;
  const auto [bottom, top] = std::ranges::minmax(points, {}, &Point::value);
  const auto leaps = [&](const Point& left, const Point& right) {
    const double change = std::abs(right.value - left.value);
    return change > 0.4 * (top.value - bottom.value) && !(change < clear_errors * std::hypot(left.error, right.error));
  };
  return std::ranges::adjacent_find(points, leaps) != points.end();
}

}  // namespace infodim::scaling
