#include "scaling/curves.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace infodim::scaling {

size_t count_points(const Curves& curves) {
  size_t count = 0;
  for (const Curve& curve : curves) count += curve.points.size();
  return count;
}

Curves scaled(const Curves& curves, const Parameters& parameters) {
  Curves result;
  result.reserve(curves.size());
  for (const Curve& curve : curves) {
    // Dividing by |tc| keeps the points in order where the control is negative.
    const double stretch = std::pow(curve.size, 1 / parameters[nu]) / std::abs(parameters[tc]);
    const double factor = std::pow(curve.size, -parameters[exponent]);
    result.push_back({curve.size, curve.points});
    for (Point& point : result.back().points) {
      point = {stretch * (point.control - parameters[tc]), factor * point.value, factor * point.error};
    }
  }
  return result;
}

Curves inside(const Curves& curves, const Parameters& parameters, Window window) {
  const Curves placed = scaled(curves, parameters);
  Curves result;
  for (size_t c = 0; c < curves.size(); ++c) {
    Curve kept{curves[c].size};
    for (size_t i = 0; i < curves[c].points.size(); ++i) {
      if (!window.holds(placed[c].points[i].control)) continue;
      kept.points.push_back(curves[c].points[i]);
      if (!curves[c].trials.empty()) kept.trials.push_back(curves[c].trials[i]);
    }
    if (!kept.points.empty()) result.push_back(std::move(kept));
  }
  return result;
}

Curves from_size(Curves curves, double min_size) {
  std::erase_if(curves, [&](const Curve& curve) { return curve.size < min_size; });
  return curves;
}

Curve resample(const Curve& curve, Random& random) {
  Curve replica{curve.size, curve.points};
  for (size_t i = 0; i < replica.points.size(); ++i) {
    Point& point = replica.points[i];
    const size_t count = curve.trials.empty() ? 0 : curve.trials[i].size();
    if (count < 2) {
      point.value += point.error * random.normal();
      continue;
    }
    double shift = 0;
    for (size_t draw = 0; draw < count; ++draw) shift += curve.trials[i][random.below(count)] - point.value;
    // Dividing by the count alone would understate the variance of a mean of three seeds by a third.
    point.value += shift / std::sqrt(count * (count - 1.0));
  }
  return replica;
}

Random bootstrap_stream() { return Random(origin_of({{"purpose", "bootstrap"}})); }

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double covariance(std::span<const double> a, std::span<const double> b) {
  if (a.size() < 2) return undefined;
  const double mean_a = mean(a), mean_b = mean(b);
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
  return sum / static_cast<double>(a.size() - 1);
}

double standard_deviation(std::span<const double> values) { return std::sqrt(covariance(values, values)); }

double bootstrap_error(std::vector<double> replicas) {
  if (replicas.size() < 2) return undefined;
  std::ranges::sort(replicas);
  return (quantile(replicas, 0.8413) - quantile(replicas, 0.1587)) / 2;
}

double quantile(std::span<const double> sorted, double fraction) {
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - below);
}

}  // namespace infodim::scaling
