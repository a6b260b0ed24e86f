#include "scaling/peaks.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <numbers>

#include "scaling/line.hpp"
#include "scaling/spline.hpp"

namespace infodim::scaling {
namespace {

/// The neighbours of the highest point, and all further ones in the top tenth of the curve or within its noise.
std::span<const Point> summit(std::span<const Point> points) {
  const auto [bottom, top] = std::ranges::minmax_element(points, {}, &Point::value);
  if (top == points.begin() || top + 1 == points.end()) return {};
  const double level = top->value - std::max((top->value - bottom->value) / 10, 4 * top->error);
  auto first = top - 1, last = top + 1;
  while (first != points.begin() && first[-1].value >= level) --first;
  while (last + 1 != points.end() && last[1].value >= level) ++last;
  return {first, last + 1};
}

/// The vertex of a parabola or, with more than three points, the maximum of a cubic.
Point maximum(std::span<const Point> points) {
  const double low = points.front().control, high = points.back().control;
  if (points.size() == 3) {
    const Point& middle = points[1];
    const double rise = (middle.value - points[0].value) / (middle.control - low);
    const double bend = ((points[2].value - middle.value) / (high - middle.control) - rise) / (high - low);
    const double at = bend < 0 ? std::clamp((low + middle.control - rise / bend) / 2, low, high) : middle.control;
    return {at, points[0].value + (at - low) * (rise + bend * (at - middle.control)), 0};
  }
  const Spline cubic = fit_spline(points, quantile_knots(points, 4));
  const auto depth = [&](double place) { return -cubic(std::lerp(low, high, place)); };
  const auto [place, lowest] = boost::math::tools::brent_find_minima(depth, 0.0, 1.0, 20);
  return {std::lerp(low, high, place), -lowest, 0};
}

/// How far the true maximum may lie from `found`, in place and in height, because only the grid was measured. Other
/// choices of points show the curve's skew. They cannot show a peak that is narrower than the grid, which may be
/// anywhere between the highest point's neighbours; how far the curve falls to those tells how nearly that is so.
Point interpolation_error(std::span<const Point> points, std::span<const Point> near, const Point& found) {
  const size_t first = near.data() - points.data();
  Point error{};
  const auto compare = [&](std::span<const Point> wider) {
    const Point other = maximum(wider);
    error.control += std::pow(other.control - found.control, 2);
    error.value += std::pow(other.value - found.value, 2);
  };
  if (first > 0) compare(points.subspan(first - 1, near.size() + 1));
  if (first + near.size() < points.size()) compare(points.subspan(first, near.size() + 1));

  const auto [bottom, top] = std::ranges::minmax_element(points, {}, &Point::value);
  const double span = top[1].control - top[-1].control, range = top->value - bottom->value;
  const double chord = std::lerp(top[-1].value, top[1].value, (top->control - top[-1].control) / span);
  const double fall = (top->value - chord) / range;
  return {std::min(std::hypot(std::sqrt(error.control), std::sqrt(fall) * span / 4), span / 4),
          std::hypot(std::sqrt(error.value), fall * fall * range)};
}

bool stands_out(std::span<const Point> points) {
  const auto top = std::ranges::max_element(points, {}, &Point::value);
  // The more pairs of points there are, the further apart chance puts some two.
  const auto pairs = static_cast<double>(points.size() * (points.size() - 1)) / 2;
  const double errors = std::max(3.0, std::numbers::sqrt2 * boost::math::erfc_inv(0.05 / pairs));
  const auto clearly_lower = [&](const Point& point) {
    // Without error bars, any fall counts.
    return top->value > point.value && !(top->value - point.value < errors * std::hypot(top->error, point.error));
  };
  return std::any_of(points.begin(), top, clearly_lower) && std::any_of(top, points.end(), clearly_lower);
}

template <class Abscissa>
std::optional<Trend> fit_trend(const std::vector<Peak>& peaks, Measured Peak::* quantity, Abscissa abscissa) {
  LineSums line;
  for (const Peak& peak : peaks) line.add(abscissa(peak.size), (peak.*quantity).value, (peak.*quantity).error);
  if (peaks.size() < 3 || !std::isfinite(line.slope())) return std::nullopt;
  double chi2 = 0;
  for (const Peak& peak : peaks) {
    const Measured& measured = peak.*quantity;
    chi2 += std::pow((measured.value - line.intercept() - line.slope() * abscissa(peak.size)) / measured.error, 2);
  }
  const double widening = std::max(1.0, chi2 / static_cast<double>(peaks.size() - 2));
  return Trend{{line.intercept(), std::sqrt(widening * line.intercept_variance())},
               {line.slope(), std::sqrt(widening * line.slope_variance())},
               chi2,
               peaks.size() - 2};
}

/// One law wins if its chi-squared is lower by 4, and by half.
std::string better_growth(const Trend& logarithmic, const Trend& linear) {
  const double lower = std::min(logarithmic.chi2, linear.chi2);
  if (std::abs(logarithmic.chi2 - linear.chi2) < std::max(4.0, lower)) return "undecided";
  return logarithmic.chi2 < linear.chi2 ? "log L" : "L";
}

}  // namespace

std::optional<Peak> find_peak(const Curve& curve) {
  const std::span<const Point> near = summit(curve.points);
  if (near.empty() || !stands_out(curve.points)) return std::nullopt;
  const bool has_errors = std::ranges::all_of(curve.points, [](const Point& point) { return point.error > 0; });
  if (!has_errors) {
    std::vector<Point> unweighted(near.begin(), near.end());
    for (Point& point : unweighted) point.error = 1;
    const Point top = maximum(unweighted);
    return Peak{curve.size, {top.value}, {top.control}};
  }

  std::vector<double> heights, positions;
  Random random = bootstrap_stream();
  for (int i = 0; i < replica_count; ++i) {
    const Curve replica = resample(curve, random);
    const std::span<const Point> own = summit(replica.points);
    const Point top = own.empty() ? *std::ranges::max_element(replica.points, {}, &Point::value) : maximum(own);
    heights.push_back(top.value);
    positions.push_back(top.control);
  }
  const Point top = maximum(near);
  const Point grid = interpolation_error(curve.points, near, top);
  return Peak{curve.size,
              {top.value, std::hypot(bootstrap_error(heights), grid.value)},
              {top.control, std::hypot(bootstrap_error(positions), grid.control)},
              grid.control};
}

Peaks find_peaks(const Curves& curves, double nu_value, double ceiling) {
  Peaks result{.nu = nu_value, .ceiling = ceiling};
  for (const Curve& curve : curves) {
    if (const std::optional<Peak> peak = find_peak(curve)) result.peaks.push_back(*peak);
  }
  result.height_in_log_size = fit_trend(result.peaks, &Peak::height, [](double size) { return std::log(size); });
  result.height_in_size = fit_trend(result.peaks, &Peak::height, [](double size) { return size; });
  result.position =
      fit_trend(result.peaks, &Peak::position, [&](double size) { return std::pow(size, -1 / nu_value); });
  if (result.height_in_log_size && result.height_in_size) {
    result.growth = better_growth(*result.height_in_log_size, *result.height_in_size);
  }
  return result;
}

}  // namespace infodim::scaling
