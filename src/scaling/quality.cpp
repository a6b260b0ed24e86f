#include "scaling/quality.hpp"

#include <algorithm>
#include <cmath>

#include "scaling/line.hpp"

namespace infodim::scaling {

std::vector<double> squared_deviations(const Curves& curves) {
  std::vector<double> deviations;
  deviations.reserve(count_points(curves));
  std::vector<LineSums> lines;
  for (const Curve& curve : curves) {
    lines.assign(curve.points.size(), {});
    for (const Curve& other : curves) {
      if (&other == &curve || other.points.size() < 2) continue;
      auto right = other.points.begin() + 1;
      for (size_t i = 0; i < curve.points.size(); ++i) {
        const Point& point = curve.points[i];
        if (!Window{other.points.front().control, other.points.back().control}.holds(point.control)) continue;
        while (right->control < point.control) ++right;
        for (const Point& end : {right[-1], right[0]}) {
          lines[i].add(end.control - point.control, end.value - point.value, end.error);
        }
      }
    }
    for (size_t i = 0; i < lines.size(); ++i) {
      const double distance = lines[i].intercept(), error = curve.points[i].error;
      deviations.push_back(distance * distance / (error * error + lines[i].intercept_variance()));
    }
  }
  return deviations;
}

Quality quality(const Curves& curves, const Parameters& parameters) {
  std::vector<double> deviations = squared_deviations(scaled(curves, parameters));
  std::erase_if(deviations, [](double deviation) { return !std::isfinite(deviation); });
  if (deviations.empty()) return {};
  std::ranges::sort(deviations);
  return {mean(deviations), quantile(deviations, 0.5), deviations.size()};
}

}  // namespace infodim::scaling
