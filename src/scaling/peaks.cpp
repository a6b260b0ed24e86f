#include "scaling/peaks.hpp"

#include <boost/math/special_functions/erf.hpp>
#include <boost/math/tools/minima.hpp>
#include <numbers>

#include "scaling/least_squares.hpp"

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

/// Of a parabola or, with more than three points, of a cubic. Without error bars, all points weigh the same.
Point maximum(std::span<const Point> near) {
  const double low = near.front().control, high = near.back().control;
  std::vector<Point> points(near.begin(), near.end());
  for (Point& point : points)
    point = {(point.control - low) / (high - low), point.value, point.error > 0 ? point.error : 1};
  const std::vector<Measured> coefficients = fit_polynomial(points, std::min(points.size(), 4UL)).coefficients;
  const auto depth = [&](double place) {
    double sum = 0;
    for (size_t k = coefficients.size(); k-- > 0;) sum = sum * place - coefficients[k].value;
    return sum;
  };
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

std::optional<Trend> fit_trend(const std::vector<Peak>& peaks, Measured Peak::* quantity, const auto& abscissa) {
  std::vector<Point> points(peaks.size());
  std::ranges::transform(peaks, points.begin(), [&](const Peak& peak) {
    return Point{abscissa(peak.size), (peak.*quantity).value, (peak.*quantity).error};
  });
  const Solution line = fit_polynomial(points, 2);
  if (peaks.size() < 3 || !std::isfinite(line.chi2)) return std::nullopt;
  return Trend{line.widened(line.coefficients[0]), line.widened(line.coefficients[1]), line.chi2, peaks.size() - 2};
}

/// One law wins if its chi-squared is lower by 4, and by half.
Growth better_growth(const Trend& logarithmic, const Trend& linear) {
  const double lower = std::min(logarithmic.chi2, linear.chi2);
  if (std::abs(logarithmic.chi2 - linear.chi2) < std::max(4.0, lower)) return Growth::undecided;
  return logarithmic.chi2 < linear.chi2 ? Growth::logarithmic : Growth::linear;
}

}  // namespace

std::optional<Peak> find_peak(const Curve& curve) {
  const std::span<const Point> near = summit(curve.points);
  if (near.empty() || !stands_out(curve.points)) return std::nullopt;
  const Point top = maximum(near);
  if (!std::ranges::all_of(curve.points, [](const Point& point) { return point.error > 0; }))
    return Peak{curve.size, {top.value}, {top.control}};

  std::vector<double> heights, positions;
  Random random = bootstrap_stream();
  for (int i = 0; i < replica_count; ++i) {
    const Curve replica = resample(curve, random);
    const std::span<const Point> own = summit(replica.points);
    const Point again = own.empty() ? std::ranges::max(replica.points, {}, &Point::value) : maximum(own);
    heights.push_back(again.value);
    positions.push_back(again.control);
  }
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
  if (result.height_in_log_size && result.height_in_size)
    result.growth = better_growth(*result.height_in_log_size, *result.height_in_size);
  return result;
}

}  // namespace infodim::scaling
