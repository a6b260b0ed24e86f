#include "scaling/crossings.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace infodim::scaling {
namespace {

double bisect(double low, double high, const auto& is_below) {
  for (int halving = 0; halving < 30; ++halving) (is_below((low + high) / 2) ? low : high) = (low + high) / 2;
  return low;
}

/// The change of sign that best divides the gaps into those of one sign and those of the other, provided that each
/// side has a gap of `significance` errors.
std::optional<Point> crossing(const Curve& smaller, const Curve& larger, double significance) {
  const std::vector<Point> excess = excess_of(larger, smaller);
  std::vector<double> gaps(excess.size());
  std::ranges::transform(excess, gaps.begin(), [](const Point& point) { return point.value / point.error; });

  // Where the running sum of gaps is farthest from half their total, the two sides differ most.
  const double total = mean(gaps) * static_cast<double>(gaps.size());
  size_t best = 0;
  double running = 0, widest = 0;
  for (size_t i = 1; i < gaps.size(); ++i) {
    running += gaps[i - 1];
    const double sign = gaps[i - 1] < 0 ? -1 : 1, contrast = sign * (2 * running - total);
    if (sign * gaps[i] > 0 || !(contrast > widest)) continue;
    widest = contrast;
    best = i;
  }
  if (best == 0) return std::nullopt;
  const double sign = gaps[best - 1] < 0 ? -1 : 1;
  if (std::none_of(gaps.begin(), gaps.begin() + best, [&](double z) { return sign * z >= significance; }) ||
      std::none_of(gaps.begin() + best, gaps.end(), [&](double z) { return -sign * z >= significance; })) {
    return std::nullopt;
  }
  return interpolate(larger, bisect(excess[best - 1].control, excess[best].control, [&](double control) {
                       return sign * (interpolate(larger, control).value - interpolate(smaller, control).value) > 0;
                     }));
}

/// Where the gap vanishes between two controls if it is a straight line times an exponential, through a third point
/// beyond one of them (Ridders, 1979). Each gap must have the sign of its side.
double ridders_root(std::array<Point, 3> gaps, double low, double high) {
  std::ranges::sort(gaps, {}, &Point::control);
  const bool starts_above = gaps[0].control == low;  // The logarithm diverges at either end.
  return bisect(low, high, [&](double root) {
    const auto rate = [&](const Point& left, const Point& right) {
      return std::log(right.value / (right.control - root) * (left.control - root) / left.value) /
             (right.control - left.control);
    };
    return (rate(gaps[1], gaps[2]) > rate(gaps[0], gaps[1])) == starts_above;
  });
}

/// How far the true crossing may lie from `control`, because only the grid of `excess` was measured. The gap between
/// two curves dies away on either side, which a polynomial follows badly, so this is the distance to Ridders's roots.
double crossing_grid_error(const std::vector<Point>& excess, double control) {
  if (excess.size() < 2) return 0;
  const size_t right = std::clamp<size_t>(
      std::ranges::lower_bound(excess, control, {}, &Point::control) - excess.begin(), 1, excess.size() - 1);
  const auto gap = [&](size_t i) {
    const bool is_outer = i + 1 < right || i > right;  // Noise there must not pass for a steep fall.
    const double size = std::max(std::abs(excess[i].value), (is_outer ? 1 : 1e-9) * excess[i].error);
    return Point{excess[i].control, i < right ? -size : size};
  };
  const Point below = gap(right - 1), above = gap(right);
  std::vector<double> squares;
  for (const size_t outer : {right - 2, right + 1}) {
    if (outer < excess.size())
      squares.push_back(std::pow(ridders_root({gap(outer), below, above}, below.control, above.control) - control, 2));
  }
  return squares.empty() ? (above.control - below.control) / 3 : std::sqrt(mean(squares));
}

}  // namespace

Point interpolate(const Curve& curve, double control, Interpolation kind) {
  const std::vector<Point>& points = curve.points;
  const size_t side = kind == Interpolation::cubic ? 2 : 1;
  const size_t next = std::ranges::lower_bound(points, control, {}, &Point::control) - points.begin();
  const size_t first = std::max(next, side) - side, end = std::min(next + side, points.size());
  Point found{control, 0, points[std::min(next, points.size() - 1)].error};
  for (size_t i = first; i < end; ++i) {
    double weight = 1;
    for (size_t j = first; j < end; ++j) {
      if (j != i) weight *= (control - points[j].control) / (points[i].control - points[j].control);
    }
    found.value += weight * points[i].value;
  }
  const Point &left = points[first], &right = points[end - 1];
  if (kind == Interpolation::cautious_line && left.control < control && control < right.control) {
    const double place = (control - left.control) / (right.control - left.control);
    found.error = std::hypot(std::max(left.error, right.error), (right.value - left.value) * place * (1 - place));
  }
  return found;
}

std::vector<Point> excess_of(const Curve& own, const Curve& other, Interpolation kind) {
  std::vector<Point> excess;
  for (const auto& [control, value, error] : own.points) {
    if (control < other.points.front().control || control > other.points.back().control) continue;
    const Point there = interpolate(other, control, kind);
    excess.push_back({control, value - there.value, std::hypot(error, there.error)});
  }
  return excess;
}

std::vector<Crossing> find_crossings(const Curves& curves) {
  std::vector<Crossing> crossings;
  Random random = bootstrap_stream();
  for (size_t c = 0; c + 1 < curves.size(); ++c) {
    const Curve &smaller = curves[c], &larger = curves[c + 1];
    const std::optional<Point> found = crossing(smaller, larger, clear_errors);
    if (!found) continue;
    std::vector<double> positions, values;
    for (int i = 0; i < replica_count; ++i) {
      const Curve first = resample(smaller, random), second = resample(larger, random);
      if (const std::optional<Point> again = crossing(first, second, 0)) {
        positions.push_back(again->control);
        values.push_back(again->value);
      }
    }
    const double grid = std::max(crossing_grid_error(excess_of(smaller, larger), found->control),
                                 crossing_grid_error(excess_of(larger, smaller), found->control));
    const auto value_at = [&](double shift) { return interpolate(smaller, found->control + shift).value; };
    const Measured position{found->control, std::hypot(bootstrap_error(positions), grid)};
    const Measured value{found->value, std::hypot(bootstrap_error(values), (value_at(grid) - value_at(-grid)) / 2)};
    crossings.push_back({smaller.size, larger.size, position, value, grid});
  }
  return crossings;
}

}  // namespace infodim::scaling
