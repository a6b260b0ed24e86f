#include "scaling/seeds.hpp"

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

Seeds summarise(std::span<const double> values) {
  const double deviation = standard_deviation(values), count = values.size();
  Seeds seeds{mean(values), deviation, deviation / std::sqrt(count), undefined, values.empty() ? undefined : 0};
  std::map<double, double> counts;
  for (const double value : values) {
    if (!std::isnan(value)) ++counts[value];
  }
  for (const auto& [value, own] : counts) {
    if (own / count > seeds.share) std::tie(seeds.commonest, seeds.share) = std::pair(value, own / count);
  }
  return seeds;
}

Curve average(double size, const TrialsByControl& trials) {
  Curve curve{size};
  std::vector<Scatter> scatters;
  for (const auto& [control, values] : trials) {
    const Seeds seeds = summarise(curve.trials.emplace_back(values.begin(), values.end()));
    const double freedom = static_cast<double>(values.size() - 1);
    // Where all agree, rounding must not pass for scatter.
    scatters.push_back({freedom, seeds.share == 1 ? 0 : freedom * std::pow(seeds.deviation, 2), seeds.mean});
    curve.points.push_back({control, seeds.mean});
  }
  const std::vector<double> absolute = pooled_variances(scatters, false), relative = pooled_variances(scatters, true);
  const bool is_relative = deviance(scatters, relative) < deviance(scatters, absolute);
  for (size_t i = 0; i < scatters.size(); ++i)
    curve.points[i].error = std::sqrt((is_relative ? relative : absolute)[i] / (scatters[i].freedom + 1));
  return curve;
}

bool is_gated(const FinishedTasks& point, std::string_view y, double min_bits) {
  double bits = 0;
  for (const FinishedTask* trial : point) bits += trial->result("mi_test_bits");
  return point[0]->about(y).kind == Quantity::Kind::dimension && bits / point.size() < min_bits;
}

Curves curves_of(const FinishedTasks& trials, std::string_view y, const Options& options) {
  Curves curves;
  for (const auto& [size, points] : by_point(trials)) {
    TrialsByControl values;
    std::map<double, double> own_variances;
    for (const auto& [control, seeds] : points) {
      if (is_gated(seeds, y, options.gate_bits())) continue;
      for (const FinishedTask* trial : seeds) {
        if (std::isnan(trial->result(y))) continue;
        values[control].insert(trial->result(y));
        own_variances[control] += std::pow(trial->result(trial->about(y).error), 2);
      }
    }
    if (values.empty() || size < options.min_size.value_or(0)) continue;
    Curve& curve = curves.emplace_back(average(size, values));
    // A method that states its own error needs no second seed.
    for (size_t i = 0; i < curve.points.size(); ++i) {
      Point& point = curve.points[i];
      const double own_variance = own_variances[point.control], seeds = curve.trials[i].size();
      const bool is_shared = own_variance > 0 && trials.front()->reads_one_file();
      point.error = std::fmax(point.error, std::sqrt(own_variance / (is_shared ? seeds : seeds * seeds)));
      if (is_shared) curve.trials[i] = {point.value};
    }
  }
  return curves;
}

double ceiling_of(const FinishedTasks& trials, std::string_view y) {
  if (y != "mi_bits" && y != "mi_test_bits") return undefined;
  const char* name = y == "mi_bits" ? "mi_ceiling_bits" : "mi_test_ceiling_bits";
  double lowest = undefined;
  for (const FinishedTask* trial : trials) lowest = std::fmin(lowest, trial->result(name));
  return lowest;
}

}  // namespace infodim::scaling
