#include "scaling/exponents/bracket.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scaling/line.hpp"

namespace infodim::scaling {
namespace {

constexpr double clearly = 3;  // Standard errors.

std::optional<Point> point_between(const Curve& curve, double control) {
  const auto right = std::ranges::lower_bound(curve.points, control, {}, &Point::control);
  if (right != curve.points.end() && right->control == control) return *right;
  if (right == curve.points.begin() || right == curve.points.end()) return {};
  const double place = (control - right[-1].control) / (right->control - right[-1].control);
  return Point{control, std::lerp(right[-1].value, right->value, place),
               std::lerp(right[-1].error, right->error, place)};
}

/// The larger size's value less the smaller's, wherever they overlap. The smaller has the smoother curve.
std::vector<Point> excess_of(const Curve& larger, const Curve& smaller) {
  std::vector<Point> excess;
  for (const Point& point : larger.points) {
    if (const std::optional<Point> other = point_between(smaller, point.control)) {
      excess.push_back({point.control, point.value - other->value, std::hypot(point.error, other->error)});
    }
  }
  return excess;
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
bool gap_rises(const Curves& logarithms) {
  double votes = 0;
  for (const Curve& curve : logarithms) {
    LineSums line;
    for (const Point& point : curve.points) line.add(point.control - curve.points[0].control, point.value, point.error);
    if (curve.points.size() > 1) votes += line.slope() / std::sqrt(line.slope_variance());
  }
  return votes >= -clearly * std::sqrt(logarithms.size());
}

Bracket missed(bool is_ordered, const Curves& gaps, const Curves& logarithms) {
  const bool higher = is_ordered == gap_rises(logarithms);
  double lowest = gaps[0].points[0].control, highest = lowest;
  for (const Curve& curve : gaps) {
    lowest = std::min(lowest, curve.points.front().control);
    highest = std::max(highest, curve.points.back().control);
  }
  return {.look = higher ? "higher" : "lower",
          .reason = fmt::format("delta_1 {}, as in {} phase. Look at {} T than {}",
                                is_ordered ? "vanishes or falls with L" : "rises with L",
                                is_ordered ? "an ordered" : "a disordered", higher ? "higher" : "lower",
                                higher ? highest : lowest)};
}

}  // namespace

Curves logarithms_of(const Curves& gaps) {
  Curves logarithms;
  for (const Curve& curve : gaps) {
    Curve own{curve.size};
    for (const auto& [control, value, error] : curve.points) {
      if (error > 0 && value > 5 * error) own.points.push_back({control, std::log(value), error / value});
    }
    if (!own.points.empty()) logarithms.push_back(std::move(own));
  }
  return logarithms;
}

Bracket find_bracket(const Curves& gaps) {
  const Curves logarithms = logarithms_of(gaps);
  const double rise = gap_rises(logarithms) ? 1 : -1;
  Bracket found;
  double best = clearly, ordered = 0, disordered = 0;
  for (size_t larger = 1; larger < logarithms.size(); ++larger) {
    for (size_t smaller = 0; smaller < larger; ++smaller) {
      const std::vector<Point> excess = excess_of(logarithms[larger], logarithms[smaller]);
      // Small sizes can lie on the wrong side of a transition, so the largest pair that overlaps has the last word.
      if (const double below = evidence(excess, -1), above = evidence(excess, 1); std::max(below, above) > clearly) {
        ordered = below;
        disordered = above;
      }
      for (size_t cut = 1; cut < excess.size(); ++cut) {
        const Point &left = excess[cut - 1], &right = excess[cut];
        const double both =
            std::min(evidence(std::span(excess).first(cut), -rise), evidence(std::span(excess).subspan(cut), rise));
        if (both <= best || left.value * right.value > 0) continue;
        best = both;
        const double control = std::lerp(left.control, right.control, left.value / (left.value - right.value));
        found.crossing = point_between(logarithms[larger], control);
      }
    }
  }
  if (found.crossing) return found;

  // Deep in an ordered phase the largest size's gap is too small to measure.
  const bool vanishes = std::ranges::all_of(gaps.back().points, [](const Point& point) { return point.value < 0.01; });
  if (vanishes || std::max(ordered, disordered) > clearly)
    return missed(vanishes || ordered > disordered, gaps, logarithms);
  return {.look = "wider",
          .reason =
              "no two sizes differ beyond their errors where both were measured. Look over a wider range of T that "
              "the sizes share, or raise N"};
}

}  // namespace infodim::scaling
