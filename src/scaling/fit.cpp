#include "scaling/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scaling/correction.hpp"
#include "scaling/search.hpp"

namespace infodim::scaling {
namespace {

bool can_be_fitted(const Curves& points) { return points.size() >= 2 && count_points(points) >= fewest_points; }

constexpr double worst_misfit = 5;

/// The mean squared distance from the master curve, in the points' own errors.
double misfit(const Fit& fit) {
  MasterCurve exact = fit.master;
  exact.discrepancy = 0;
  double sum = 0;
  for (const Point& point : placed(without_correction(fit.points, exact), exact))
    sum += std::pow((point.value - exact.spline(point.control)) / point.error, 2);
  return sum / count_points(fit.points);
}

std::string objection_to(const Fit& fit, const Bounds& bounds) {
  const size_t count = count_points(fit.points);
  if (2 * fit.quality.overlapping < count) {
    return fmt::format("only {} of the {} points overlap another size", fit.quality.overlapping, count);
  }
  // These are squared scatters. The mean alone would let a few precise points veto, and the median alone a plateau.
  // Sizes that share no range of the control have no scatter before scaling, and pass.
  if (4 * fit.quality.value >= fit.unscaled.value && 4 * fit.quality.median >= fit.unscaled.median) {
    return fmt::format("scaling does not halve the scatter between sizes ({:.3g} error bars before, {:.3g} after)",
                       std::sqrt(fit.unscaled.value), std::sqrt(fit.quality.value));
  }
  if (fit.unscaled.value < 2) return "the sizes agree within their errors without any scaling";
  for (const Parameter p : all_parameters) {
    const double value = fit.master.parameters[p], margin = 1e-4 * (bounds.high[p] - bounds.low[p]);
    if (bounds.is_free(p) && (value <= bounds.low[p] + margin || value >= bounds.high[p] - margin)) {
      return fmt::format("{} sits at its bound, {:.4g}", parameter_names[p], value);
    }
  }
  // The quality draws straight lines between points, which very precise data fail even where a spline unites them.
  if (fit.quality.value > worst_quality && misfit(fit) > worst_misfit) {
    return fmt::format("the quality is {:.3g}, so after scaling the sizes still lie {:.0f} error bars apart",
                       fit.quality.value, std::sqrt(fit.quality.value));
  }
  return "";
}

Fit fitted(Curves points, MasterCurve master, const Bounds& bounds) {
  // Knots and weights are chosen again, since sizes that are not yet aligned hide the master curve's detail.
  for (int pass = 0; pass < 3; ++pass) {
    MasterCurve next = master_at(without_correction(points, master), master.parameters);
    next.correction = master.correction;
    master = minimise_corrected(points, next, bounds);
  }
  return {std::move(points), master};
}

/// Without the points that its own parameters put outside the window, unless those are more than a few.
Fit trimmed(const Fit& whole, const Bounds& bounds, Window window) {
  const size_t all = count_points(whole.points);
  for (Fit fit = whole;;) {
    Curves kept = inside(fit.points, fit.master.parameters, window);
    if (kept == fit.points) return fit;
    if (!can_be_fitted(kept) || all - count_points(kept) > std::max(all / 5, 2UL)) return whole;
    fit = fitted(std::move(kept), fit.master, bounds);
  }
}

bool agree(const Fit& one, const Fit& other) {
  return std::abs(std::log(one.master.parameters[nu] / other.master.parameters[nu])) < 0.25;
}

Fit judged(Fit fit, const Curves& curves, const Bounds& bounds, Window window) {
  const auto in_window = static_cast<double>(count_points(inside(curves, fit.master.parameters, window)));
  fit.window = window;
  for (const Curve& curve : scaled(fit.points, fit.master.parameters)) {
    fit.window = {std::min(fit.window.low, curve.points.front().control),
                  std::max(fit.window.high, curve.points.back().control)};
  }
  fit.settled = fit.window == window && std::abs(in_window - count_points(fit.points)) <= std::max(2.0, in_window / 10);
  fit.quality = quality(without_correction(fit.points, fit.master), fit.master.parameters);
  fit.unscaled = quality(fit.points, no_scaling);
  fit.objection = objection_to(fit, bounds);
  return fit;
}

}  // namespace

Bounds bounds_for(const Curves& curves, const std::array<std::optional<double>, 3>& fixed) {
  double lowest = curves.front().points.front().control, highest = lowest;
  for (const Curve& curve : curves) {
    lowest = std::min(lowest, curve.points.front().control);
    highest = std::max(highest, curve.points.back().control);
  }
  const double margin = (highest - lowest) / 4;
  Bounds bounds{{lowest - margin, 0.2, -8}, {highest + margin, 10, 8}};
  if (lowest >= 0) bounds.low[tc] = std::max(bounds.low[tc], lowest > 0 ? lowest / 2 : highest / 1000);
  for (const Parameter p : all_parameters) {
    if (fixed[p]) bounds.low[p] = bounds.high[p] = *fixed[p];
  }
  return bounds;
}

std::optional<Fit> fit_from(const Curves& curves, const MasterCurve& start, const Bounds& bounds, Window window) {
  Curves points = inside(curves, start.parameters, window);
  if (!can_be_fitted(points)) return std::nullopt;
  const auto count = [](const Fit& round) { return count_points(round.points); };
  std::vector<Fit> rounds;
  for (MasterCurve master = start;;) {
    master = rounds.emplace_back(fitted(std::move(points), master, bounds)).master;
    points = inside(curves, master.parameters, window);
    // A smaller nu empties the window, and a handful of points would then send the next fit anywhere. They
    // are believed only if they confirm the latest.
    if (!can_be_fitted(points) || count_points(points) < std::min(count(rounds.front()) / 2, 2 * fewest_points)) {
      std::optional<Fit> narrow = fit_from(curves, master, bounds, window);
      if (narrow && narrow->settled && narrow->objection.empty() && agree(*narrow, rounds.back())) return narrow;
      return judged(rounds.back(), curves, bounds, window);
    }
    // A point at the window's edge may go in and out for ever. The cycle's largest set sheds least.
    const auto cycle = rounds.size() < 30 ? std::ranges::find(rounds, points, &Fit::points) : rounds.begin();
    if (cycle != rounds.end()) {
      return judged(trimmed(*std::ranges::max_element(cycle, rounds.end(), {}, count), bounds, window), curves, bounds,
                    window);
    }
  }
}

std::optional<Fit> fit_globally(const Curves& curves, const Bounds& bounds, Window window) {
  const Search search(curves, window);
  std::optional<Fit> best;
  for (const Parameters& start : search.candidates(bounds)) {
    std::optional<Fit> fit = fit_from(curves, {start}, bounds, window);
    if (fit && (!best || search.gain(fit->master.parameters) > search.gain(best->master.parameters))) {
      best = std::move(fit);
    }
  }
  return best;
}

}  // namespace infodim::scaling
