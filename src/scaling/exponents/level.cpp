#include "scaling/exponents/level.hpp"

#include <algorithm>
#include <cmath>

#include "scaling/separable.hpp"

namespace infodim::scaling {
namespace {

constexpr double slow_omega = 0.8;
constexpr size_t most_near_points = 9;

/// A polynomial in the control. Its errors are widened where chi-squared exceeds its degrees of freedom.
SeparableFit fit_polynomial(std::span<const Point> points, size_t terms) {
  SeparableModel model{.terms = terms};
  for (const Point& point : points) model.data.push_back({point.value, point.error});
  model.fill = [&](std::span<const double> /*unknowns*/, std::span<double> design) {
    for (size_t i = 0; i < design.size(); ++i) design[i] = std::pow(points[i / terms].control, i % terms);
  };
  SeparableFit fit = fit_separable(model, {});
  for (Measured& coefficient : fit.coefficients) {
    if (points.size() > terms) coefficient.error *= std::sqrt(std::max(fit.chi2 / (points.size() - terms), 1.0));
  }
  return fit;
}

/// From a parabola through the nearest points, or fewer of them if it misses those. Away from Tc modes change places.
Measured value_at(const Curve& curve, double control) {
  std::vector<Point> near = curve.points;
  for (Point& point : near) point.control -= control;
  std::ranges::stable_sort(near, {}, [](const Point& point) { return std::abs(point.control); });
  near.resize(std::min(near.size(), most_near_points));
  for (;; near.pop_back()) {
    const SeparableFit fit = fit_polynomial(near, std::min(near.size(), 3UL));
    if (near.size() <= 4 || fit.chi2 < 2 * (near.size() - 3.0)) return fit.coefficients[0];
  }
}

std::vector<Point> values_at(const Curves& gaps, double control) {
  std::vector<Point> by_size;
  for (const Curve& curve : gaps) {
    const auto [value, error] = value_at(curve, control);
    by_size.push_back({curve.size, value, error});
  }
  return by_size;
}

/// The intercept, and the slope if there are two sizes.
std::vector<Measured> extrapolate(std::vector<Point> by_size, double omega) {
  for (Point& point : by_size) point.control = std::pow(point.control, -omega);
  return fit_polynomial(by_size, std::min(by_size.size(), 2UL)).coefficients;
}

}  // namespace

Level level_at(const Curves& gaps, const Fitted& critical, double omega) {
  Curves around = gaps;
  for (Curve& curve : around) std::erase_if(curve.points, [](const Point& point) { return !(point.error > 0); });
  std::erase_if(around, [&](const Curve& curve) {
    if (curve.points.empty()) return true;
    const double low = curve.points.front().control, high = curve.points.back().control;
    const double margin = std::max((high - low) / 10, 1e-6 * std::abs(critical.value));
    return critical.value < low - margin || critical.value > high + margin;
  });
  if (around.empty()) return {};

  Level level{.by_size = values_at(around, critical.value)};
  const std::vector<Measured> line = extrapolate(level.by_size, omega);
  const auto shift = [&](const std::vector<Point>& by_size, double power) {
    return std::abs(extrapolate(by_size, power)[0].value - line[0].value);
  };
  const auto shift_with_tc = [&](double step) {
    return step > 0 ? shift(values_at(around, critical.value + step), omega) : 0;
  };
  level.limit = {line[0].value, std::hypot(line[0].error, shift_with_tc(critical.error))};
  if (line.size() < 2) return level;
  level.slope = line[1].value;
  const double with_size =
      std::max(shift(level.by_size, slow_omega), shift({level.by_size.begin() + 1, level.by_size.end()}, omega));
  level.limit.systematic = std::hypot(with_size, shift_with_tc(critical.systematic));
  return level;
}

}  // namespace infodim::scaling
