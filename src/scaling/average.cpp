#include "scaling/average.hpp"

#include <algorithm>
#include <cmath>

namespace infodim::scaling {
namespace {

constexpr double enough_freedom = 8;

struct Scatter {
  double freedom, squares, mean;
};

/// Each point's variance, supposing that neighbours have the same standard deviation, or the same relative one.
std::vector<double> pooled_variances(const std::vector<Scatter>& points, bool relative) {
  const auto unit = [&](size_t i) { return relative ? points[i].mean * points[i].mean : 1.0; };
  std::vector<double> variances;
  for (size_t i = 0; i < points.size(); ++i) {
    double freedom = 0, squares = 0;
    const auto add = [&](size_t j) {
      freedom += points[j].freedom;
      squares += points[j].squares / unit(j);
    };
    add(i);
    // Two on each side always join: deep in a phase, trials agree far better than any scaling form holds.
    for (size_t reach = 1; reach < points.size() && (reach <= 2 || freedom < enough_freedom || squares == 0); ++reach) {
      if (reach <= i) add(i - reach);
      if (i + reach < points.size()) add(i + reach);
    }
    variances.push_back(unit(i) * squares / freedom);
  }
  return variances;
}

/// Minus twice the log likelihood of the scatter that was seen.
double deviance(const std::vector<Scatter>& points, const std::vector<double>& variances) {
  double sum = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    sum += points[i].freedom * std::log(variances[i]) + points[i].squares / variances[i];
  }
  return sum;
}

}  // namespace

Curve average(double size, const TrialsByControl& trials) {
  std::vector<Scatter> scatters;
  for (const auto& [control, values] : trials) {
    const double freedom = static_cast<double>(values.size() - 1);
    const bool identical = std::ranges::min(values) == std::ranges::max(values);  // Rounding must not pass for scatter.
    scatters.push_back({freedom, identical ? 0 : freedom * covariance(values, values), mean(values)});
  }
  const std::vector<double> absolute = pooled_variances(scatters, false), relative = pooled_variances(scatters, true);
  const std::vector<double>& variances =
      deviance(scatters, relative) < deviance(scatters, absolute) ? relative : absolute;

  Curve curve{size};
  for (const auto& [control, values] : trials) {
    const size_t i = curve.points.size();
    curve.points.push_back({control, scatters[i].mean, std::sqrt(variances[i] / static_cast<double>(values.size()))});
    curve.trials.push_back(values);
  }
  return curve;
}

}  // namespace infodim::scaling
