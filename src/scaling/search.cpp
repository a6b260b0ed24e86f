#include "scaling/search.hpp"

#include <algorithm>
#include <cmath>

#include "scaling/quality.hpp"

namespace infodim::scaling {
namespace {

constexpr size_t most_sizes = 12, most_points_in_a_size = 100, most_candidates = 4;

template <class Item>
std::vector<Item> thinned(const std::vector<Item>& items, size_t most) {
  if (items.size() <= most) return items;
  std::vector<Item> kept;
  kept.reserve(most);
  for (size_t i = 0; i < most; ++i) kept.push_back(items[i * (items.size() - 1) / (most - 1)]);
  return kept;
}

/// The median exponent that takes a point to the next larger size's curve at the same x.
double matching_exponent(const Curves& placed, Window window) {
  std::vector<double> exponents;
  for (size_t c = 0; c + 1 < placed.size(); ++c) {
    const std::vector<Point>& larger = placed[c + 1].points;
    const double log_ratio = std::log(placed[c + 1].size / placed[c].size);
    for (const Point& point : placed[c].points) {
      const auto right = std::ranges::lower_bound(larger, point.control, {}, &Point::control);
      if (!window.holds(point.control) || right == larger.begin() || right == larger.end()) continue;
      const double place = (point.control - right[-1].control) / (right->control - right[-1].control);
      const double found = std::log(std::lerp(right[-1].value, right->value, place) / point.value) / log_ratio;
      if (std::isfinite(found)) exponents.push_back(found);
    }
  }
  if (exponents.empty()) return 0;
  std::ranges::nth_element(exponents, exponents.begin() + exponents.size() / 2);
  return exponents[exponents.size() / 2];
}

/// Spans the bounds, and is finest where the largest size was measured, since that size is the most sensitive to tc.
std::vector<double> tc_grid(const Curve& largest, const Bounds& bounds) {
  if (!bounds.is_free(tc)) return {bounds.low[tc]};
  std::vector<double> controls, grid;
  controls.reserve(largest.points.size());
  for (const Point& point : largest.points) controls.push_back(point.control);
  for (int i = 0; i <= 24; ++i) grid.push_back(std::lerp(bounds.low[tc], bounds.high[tc], i / 24.0));
  const size_t steps = std::max(2 * controls.size(), 30UL);
  for (size_t i = 0; i <= steps; ++i) grid.push_back(quantile(controls, static_cast<double>(i) / steps));
  std::ranges::sort(grid);
  grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
  return grid;
}

}  // namespace

Search::Search(const Curves& curves, Window window) : window_(window) {
  for (const Curve& curve : thinned(curves, most_sizes)) {
    curves_.push_back({curve.size, thinned(curve.points, most_points_in_a_size)});
  }
  const std::vector<double> deviations = squared_deviations(curves_);
  for (const Curve& curve : curves_) {
    double level = 0;
    for (const Point& point : curve.points) level += point.value / curve.points.size();
    for (const Point& point : curve.points) {
      // Where no other size was measured, the prediction to beat is the curve's mean.
      const double deviation = deviations[unscaled_losses_.size()];
      unscaled_losses_.push_back(
          std::log1p(std::isfinite(deviation) ? deviation : std::pow((point.value - level) / point.error, 2)));
    }
  }
}

double Search::gain(const Parameters& parameters) const {
  const Curves placed = scaled(curves_, parameters);
  const std::vector<double> deviations = squared_deviations(placed);
  double sum = 0;
  size_t i = 0, compared = 0;
  for (const Curve& curve : placed) {
    for (const Point& point : curve.points) {
      if (window_.holds(point.control) && std::isfinite(deviations[i])) {
        sum += unscaled_losses_[i] - std::log(1 + deviations[i]);
        ++compared;
      }
      ++i;
    }
  }
  return compared < 4 ? -std::numeric_limits<double>::infinity() : sum;
}

Search::Scored Search::score(double critical, double nu_value, const Bounds& bounds) const {
  Parameters parameters = bounds.clamp({critical, nu_value, 0});
  if (bounds.is_free(exponent)) {
    parameters[exponent] = matching_exponent(scaled(curves_, {parameters[tc], parameters[nu], 0}), window_);
    parameters = bounds.clamp(parameters);
  }
  return {parameters, gain(parameters)};
}

Search::Scored Search::climb(Scored start, double tc_step, double nu_ratio, const Bounds& bounds) const {
  Scored best = start;
  for (double scale : {0.5, 0.5, 0.25, 0.25, 0.125, 0.0625}) {
    const Parameters centre = best.parameters;
    for (int i = 0; i < 9; ++i) {
      const int across = i / 3 - 1, along = i % 3 - 1;
      const Scored next =
          score(centre[tc] + across * scale * tc_step, centre[nu] * std::pow(nu_ratio, along * scale), bounds);
      if (next.gain > best.gain) best = next;
    }
  }
  return best;
}

std::vector<Parameters> Search::candidates(const Bounds& bounds) const {
  const std::vector<double> criticals = tc_grid(curves_.back(), bounds);
  const int rows = static_cast<int>(criticals.size()), columns = bounds.is_free(nu) ? 17 : 1;
  const double nu_ratio = std::pow(bounds.high[nu] / bounds.low[nu], 1.0 / 16);
  std::vector<Scored> grid;
  grid.reserve(static_cast<size_t>(rows) * columns);
  for (int i = 0; i < rows * columns; ++i) {
    grid.push_back(score(criticals[i / columns], bounds.low[nu] * std::pow(nu_ratio, i % columns), bounds));
  }

  std::vector<int> summits;
  for (int i = 0; i < rows * columns; ++i) {
    bool highest = std::isfinite(grid[i].gain);
    for (int near = 0; near < 9; ++near) {
      const int row = std::clamp(i / columns + near / 3 - 1, 0, rows - 1);
      const int column = std::clamp(i % columns + near % 3 - 1, 0, columns - 1);
      highest = highest && grid[row * columns + column].gain <= grid[i].gain;
    }
    if (highest) summits.push_back(i);
  }
  std::ranges::stable_sort(summits, std::greater(), [&](int i) { return grid[i].gain; });
  summits.resize(std::min(summits.size(), most_candidates));

  std::vector<Parameters> found;
  for (const int i : summits) {
    const double tc_step =
        (criticals[std::min(i / columns + 1, rows - 1)] - criticals[std::max(i / columns - 1, 0)]) / 2;
    found.push_back(climb(grid[i], tc_step, nu_ratio, bounds).parameters);
  }
  return found;
}

}  // namespace infodim::scaling
