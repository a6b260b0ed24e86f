#include "scaling/refine/design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace infodim::scaling {
namespace {

constexpr double scan_steps = 16, window_steps = 7;

/// About so many equal steps across the range, at numbers that a person would type.
std::vector<double> round_grid(double low, double high, double steps, double finest) {
  const double wanted = (high - low) / steps, decade = std::pow(10, std::floor(std::log10(wanted)));
  double step = decade * std::ranges::min({1.0, 2.0, 2.5, 4.0, 5.0, 10.0}, {},
                                          [&](double factor) { return std::abs(std::log(factor * decade / wanted)); });
  if (finest > 0) step = finest * std::max(std::round(step / finest), 1.0);
  std::vector<double> grid;
  for (long i = std::lround(std::ceil(low / step - 1e-9)); i * step <= high + 1e-9 * step && grid.size() < 3 * steps;
       ++i)
    grid.push_back(parse_number(fmt::format("{:.12g}", i * step)).value_or(low));
  return grid;
}

/// The controls of a size's window, short of zero.
Window controls_of(Window window, double size, double critical, double nu_value) {
  const double unit = std::abs(critical) * std::pow(size, -1 / nu_value), most = 0.75 * std::abs(critical);
  return {critical + std::max(window.low * unit, -most), critical + window.high * unit};
}

const Curve* curve_of(const Curves& curves, double size) {
  const auto found = std::ranges::find(curves, size, &Curve::size);
  return found == curves.end() ? nullptr : &*found;
}

/// Those of the grid that have no measured point within half a step.
std::vector<double> holes_in(std::vector<double> grid, const Curve* curve) {
  const double reach = grid.size() > 1 ? 0.45 * (grid[1] - grid[0]) : 0;
  std::erase_if(grid, [&](double control) {
    return curve && std::ranges::any_of(curve->points,
                                        [&](const Point& point) { return std::abs(point.control - control) <= reach; });
  });
  return grid;
}

/// A point of the window, as it will be.
struct Planned {
  Batch batch;
  double value, deviation;  ///< The latter of one seed.
  double seeds_done;
};

/// Its value is the master curve's, and its scatter that of the fitted point nearest in size and then in x.
Planned planned_at(const Batch& batch, const Fit& fit) {
  const Parameters& at = fit.master.parameters;
  const auto x_of = [&](double size, double control) {
    return std::pow(size, 1 / at[nu]) * (control - at[tc]) / std::abs(at[tc]);
  };
  const double x = x_of(batch.size, batch.control);
  const Curve& like = *std::ranges::min_element(
      fit.points, {}, [&](const Curve& curve) { return std::abs(std::log(curve.size / batch.size)); });
  const auto near = std::ranges::min_element(
      like.points, {}, [&](const Point& point) { return std::abs(x_of(like.size, point.control) - x); });
  const double seeds = like.trials.empty() ? 1 : static_cast<double>(like.trials[near - like.points.begin()].size());
  return {batch, std::pow(batch.size, at[exponent]) * fit.master(x),
          near->error * std::sqrt(seeds) * std::pow(batch.size / like.size, at[exponent]),
          like.size == batch.size && near->control == batch.control ? seeds : 0};
}

Parameters variances(const std::vector<Planned>& plan, const MasterCurve& master, const Bounds& bounds,
                     double min_size) {
  Curves curves;
  for (const auto& [batch, value, deviation, seeds_done] : plan) {
    if (batch.size < min_size || seeds_done + batch.seeds == 0) continue;
    if (curves.empty() || curves.back().size != batch.size) curves.push_back({batch.size});
    curves.back().points.push_back({batch.control, value, deviation / std::sqrt(seeds_done + batch.seeds)});
  }
  return formal_variances(curves, master, bounds);
}

}  // namespace

Design scan(const Curves& curves, const Location& bracket, Window window, double nu_value, const Limits& limits) {
  Design design;
  for (const double size : limits.sizes) {
    const Window own = controls_of(window, size, (bracket.low + bracket.high) / 2, nu_value);
    const std::vector<double> grid =
        round_grid(std::min(bracket.low, own.low), std::max(bracket.high, own.high), scan_steps, limits.finest_step);
    const Curve* curve = curve_of(curves, size);
    std::vector<double> controls = holes_in(grid, curve);
    // A grid that is already fine lacks precision, not points.
    if (curve && limits.seeds_help && 2 * controls.size() < grid.size()) {
      for (const Point& point : curve->points) {
        if (point.control >= grid.front() && point.control <= grid.back()) controls.push_back(point.control);
      }
    }
    std::ranges::sort(controls);
    for (const double control : controls) design.batches.push_back({size, control, limits.seeds});
  }
  if (limits.tasks && limits.seeds_help) {
    for (Batch& batch : design.batches)
      batch.seeds = static_cast<int>(std::max(*limits.tasks / design.batches.size(), 1UL));
  }
  return design;
}

Design sharpen(const Curves& curves, const Collapse& collapse, const Limits& limits) {
  const Fit& fit = *collapse.fit;
  MasterCurve master = fit.master;
  master.discrepancy = 0;
  Bounds bounds = bounds_for(curves, {});
  for (const Parameter p : all_parameters) {
    if (collapse.parameters[p].fixed) bounds.low[p] = bounds.high[p] = master.parameters[p];
  }
  const Parameters before = formal_variances(fit.points, master, bounds);

  std::vector<Planned> plan;
  double tasks_done = 0;
  size_t tasks = 0;
  for (const double size : limits.sizes) {
    const Window own = controls_of(collapse.window, size, master.parameters[tc], master.parameters[nu]);
    const double margin = (own.high - own.low) / 20, steps = limits.seeds_help ? window_steps : 2 * window_steps;
    const Curve* curve = curve_of(fit.points, size);
    for (const double control :
         holes_in(round_grid(own.low + margin, own.high - margin, steps, limits.finest_step), curve)) {
      plan.push_back(planned_at({size, control, limits.seeds}, fit));
      tasks += limits.seeds;
    }
    for (size_t i = 0; curve && i < curve->points.size(); ++i)
      tasks_done += plan.emplace_back(planned_at({size, curve->points[i].control, 0}, fit)).seeds_done;
  }
  std::ranges::sort(plan, {}, [](const Planned& one) { return std::pair(one.batch.size, one.batch.control); });

  // The fit without the smallest size gives the systematic error, and must not be starved. Nor must nu.
  const auto loss = [&] {
    const Parameters all = variances(plan, master, bounds, 0);
    const double larger = limits.sizes.size() > 2 ? variances(plan, master, bounds, limits.sizes[1])[tc] : all[tc];
    return (all[tc] + larger) / before[tc] + all[nu] / before[nu] / 2;
  };
  const auto shrinking = [&] {
    const Parameter aim = bounds.is_free(tc) ? tc : nu;
    return std::sqrt(variances(plan, master, bounds, 0)[aim] / before[aim]);
  };
  const size_t most = limits.tasks.value_or(static_cast<size_t>(3 * tasks_done));
  const int step = std::max(limits.seeds, static_cast<int>(most / 100));
  // The optimum alone would pile seeds on a few points, and leave the rest unable to test the collapse.
  const double most_at_a_point = step + 2 * (tasks_done + most) / plan.size();
  while (limits.seeds_help && !plan.empty() && tasks + step <= most && (limits.tasks || shrinking() > 0.5)) {
    std::vector<double> losses;
    for (Planned& one : plan) {
      one.batch.seeds += step;
      losses.push_back(one.seeds_done + one.batch.seeds > most_at_a_point ? INFINITY : loss());
      one.batch.seeds -= step;
    }
    plan[std::ranges::min_element(losses) - losses.begin()].batch.seeds += step;
    tasks += step;
  }

  Design design{.expected_error = collapse.parameters[tc].error * shrinking()};
  for (const Planned& one : plan) {
    if (one.batch.seeds > 0) design.batches.push_back(one.batch);
  }
  return design;
}

}  // namespace infodim::scaling
