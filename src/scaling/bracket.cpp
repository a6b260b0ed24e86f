#include "scaling/bracket.hpp"

#include <map>
#include <ranges>

#include "scaling/crossings.hpp"
#include "scaling/least_squares.hpp"

namespace infodim::scaling {
namespace {

double range_of(std::span<const Point> points) {
  const auto [bottom, top] = std::ranges::minmax(points, {}, &Point::value);
  return top.value - bottom.value;
}

/// One seed has none. Then only what stands out from a hundredth of the curve's range is believed.
Curves with_least_errors(Curves curves) {
  for (Curve& curve : curves) {
    const double least = range_of(curve.points) / 100;
    for (Point& point : curve.points) point.error = point.error > 0 ? point.error : least;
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
  const double range = range_of(points), slope = sure_slope(points, steepest(points));
  if (!at_low_end) std::ranges::reverse(points);
  const auto tolerance = [&](size_t i) {
    // A gap grows without bound, so a hundredth of its range may lie far beyond Tc.
    return std::min(range / 100, std::abs(points[0].value)) + 2 * std::hypot(points[0].error, points[i].error);
  };
  size_t last = 0;
  while (last + 1 < points.size() && std::abs(points[last + 1].value - points[0].value) < tolerance(last + 1)) ++last;
  const bool is_flat = std::abs(points[last].control - points[0].control) * slope > 4 * tolerance(last);
  return is_flat && last + 1 < points.size() ? points[last].control : undefined;
}

/// By control: how many errors the largest size measured there lies above the smaller one that differs most clearly.
std::map<double, double> excesses(const Curves& curves) {
  std::map<double, double> found;
  for (size_t larger = 1; larger < curves.size(); ++larger) {
    for (const Point& point : curves[larger].points) found[point.control] = 0;
    for (const Curve& smaller : std::span(curves).first(larger)) {
      for (const auto& [control, excess, error] : excess_of(curves[larger], smaller, Interpolation::cautious_line)) {
        if (std::abs(excess / error) > std::abs(found[control])) found[control] = excess / error;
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
  found.look = no_low && no_high ? Look::wider : no_low ? Look::lower : no_high ? Look::higher : Look::inside;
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
/// By how many standard errors the points lie above zero together, or in the clearest one alone.
double evidence(std::span<const Point> points, double sign) {
  double sum = 0, clearest = 0;
  for (const Point& point : points) {
    sum += sign * point.value / point.error;
    clearest = std::max(clearest, sign * point.value / point.error);
  }
  return sum > 0 ? std::max(sum / std::sqrt(points.size()), clearest - 1) : 0;
}

/// Of the gap against the control, as most of the evidence has it. Without any, it rises as with a temperature.
bool gap_rises(Curves logarithms) {
  double votes = 0;
  for (Curve& curve : logarithms) {
    for (const double first = curve.points[0].control; Point& point : curve.points) point.control -= first;
    const Measured slope = fit_polynomial(curve.points, 2).coefficients[1];
    if (curve.points.size() > 1) votes += slope.value / slope.error;
  }
  return votes >= -clear_errors * std::sqrt(logarithms.size());
}

}  // namespace

Location locate(const Curves& measured, bool cross) {
  const Curves curves = with_least_errors(measured);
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
  const auto leaps = [range = range_of(points)](const Point& left, const Point& right) {
    const double change = std::abs(right.value - left.value);
    return change > 0.4 * range && !(change < clear_errors * std::hypot(left.error, right.error));
  };
  return std::ranges::adjacent_find(points, leaps) != points.end();
}

Curves logarithms_of(const Curves& gaps) {
  Curves logarithms = kept_if(
      gaps, [](double /*size*/, const Point& point) { return point.error > 0 && point.value > 5 * point.error; });
  for (Curve& curve : logarithms) {
    curve.trials.clear();
    for (Point& point : curve.points) point = {point.control, std::log(point.value), point.error / point.value};
  }
  return logarithms;
}

GapCrossing find_gap_crossing(const Curves& gaps) {
  const Curves logarithms = logarithms_of(gaps);
  const double rise = gap_rises(logarithms) ? 1 : -1;
  std::optional<Point> found;
  double best = clear_errors, ordered = 0, disordered = 0;
  for (size_t larger = 1; larger < logarithms.size(); ++larger) {
    for (const Curve& smaller : std::span(logarithms).first(larger)) {
      // The smaller has the smoother curve.
      const std::vector<Point> excess = excess_of(logarithms[larger], smaller, Interpolation::line);
      // Small sizes can lie on the wrong side of a transition, so the largest pair that overlaps has the last word.
      const double below = evidence(excess, -1), above = evidence(excess, 1);
      if (std::max(below, above) > clear_errors) std::tie(ordered, disordered) = std::pair(below, above);
      for (size_t cut = 1; cut < excess.size(); ++cut) {
        const Point &left = excess[cut - 1], &right = excess[cut];
        const double both =
            std::min(evidence(std::span(excess).first(cut), -rise), evidence(std::span(excess).subspan(cut), rise));
        if (both <= best || left.value * right.value > 0) continue;
        best = both;
        const double control = std::lerp(left.control, right.control, left.value / (left.value - right.value));
        found = interpolate(logarithms[larger], control, Interpolation::line);
      }
    }
  }
  if (found) return {found};

  // Deep in an ordered phase the largest size's gap is too small to measure.
  const bool vanishes = std::ranges::all_of(gaps.back().points, [](const Point& point) { return point.value < 0.01; });
  if (!vanishes && std::max(ordered, disordered) <= clear_errors) return {.look = Look::wider};
  const bool is_ordered = vanishes || ordered > disordered;
  return {.look = is_ordered == (rise > 0) ? Look::higher : Look::lower, .is_ordered = is_ordered};
}

}  // namespace infodim::scaling
