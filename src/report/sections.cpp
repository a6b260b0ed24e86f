#include "report/sections.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "report/seeds.hpp"

namespace infodim::report {

using namespace scaling;

namespace {

constexpr size_t most_examples = 5;

/// A line for each size. Points that enter a fit have its error bars.
Json lines_of(const FinishedTasks& trials, const std::string& y, double min_bits) {
  const Curves fitted = curves_of(trials, y, min_bits);
  Json lines = Json::array();
  for (const auto& [size, by_control] : by_point(trials)) {
    const auto curve = std::ranges::find(fitted, size, &Curve::size);
    Json points = Json::array();
    for (const auto& [control, seeds] : by_control) {
      Json point = summarise(seeds, y, min_bits);
      if (point.is_null()) continue;
      point["x"] = control;
      if (point["gated"] == false && !point.contains("share"))
        point["error"] = std::ranges::lower_bound(curve->points, control, {}, &Point::control)->error;
      points.push_back(point);
    }
    if (!points.empty()) lines.push_back({{"size", size}, {"points", points}});
  }
  return lines;
}

/// The exact trials of the same lattices and views. Noise lowers the truth; `reduce` leaves it as it is.
FinishedTasks exact_trials(const Group& group, const FinishedTasks& all) {
  if (lookup(group.settings, "noise") > 0 || group.trials[0]->cell("method") == Value("exact")) return {};
  Values wanted = {{"method", "exact"}};
  for (const char* name : {"source", "q", "axes", "split", "gap"}) {
    if (const auto found = group.settings.find(name); found != group.settings.end()) wanted.insert(*found);
  }
  std::set<double> sizes;
  for (const FinishedTask* trial : group.trials) sizes.insert(trial->size());
  FinishedTasks exact = all;
  std::erase_if(exact, [&](const FinishedTask* trial) {
    return !std::ranges::includes(trial->settings, wanted) || lookup(trial->settings, "noise") > 0 ||
           !sizes.contains(trial->size());
  });
  return exact;
}

/// Up to five trials of the largest size, spread over its temperatures.
Json examples_of(const FinishedTasks& trials) {
  std::map<double, std::map<double, const FinishedTask*>> first_trials;
  for (const FinishedTask* trial : trials) {
    const auto spectrum = trial->results.series.find("spectrum");
    if (spectrum == trial->results.series.end() || spectrum->second.empty()) continue;
    first_trials[std::fmax(trial->size(), 0)].try_emplace(std::fmax(trial->control(), 0), trial);
  }
  Json examples = Json::array();
  if (first_trials.empty()) return examples;
  const auto& by_control = first_trials.rbegin()->second;
  const size_t count = std::min(by_control.size(), most_examples);
  for (size_t i = 0; i < count; ++i) {
    const FinishedTask& trial =
        *std::next(by_control.begin(), i * (by_control.size() - 1) / std::max(count - 1, 1UL))->second;
    examples.push_back(as_json(trial));
  }
  return examples;
}

}  // namespace

Json section(const Group& group, const FinishedTasks& all, const Options& options, double nu_value) {
  const double min_bits = options.min_bits.value_or(default_min_bits);
  const auto analysed = [&](const std::string& y) {
    return from_size(curves_of(group.trials, y, min_bits), options.min_size.value_or(0));
  };
  Json lines = Json::object(), peaks = Json::object(), ceilings = Json::object();
  for (const std::string y : {"mi_bits", "mi_test_bits", "d_eff", "energy", "specific_heat", "abs_m", "susceptibility",
                              "binder", "autocorrelation_time"}) {
    if (Json found = lines_of(group.trials, y, min_bits); !found.empty()) lines[y] = found;
  }
  using Names = std::vector<std::string>;
  const Names counts = count_columns(group.trials);
  for (const std::string& y : counts) lines[y] = lines_of(group.trials, y, min_bits);
  for (const std::string& y :
       lines.contains("mi_bits") ? Names{"mi_bits", "d_eff"} : Names{"susceptibility", "specific_heat"}) {
    if (lines.contains(y)) peaks[y] = as_json(find_peaks(analysed(y), nu_value, ceiling_of(group.trials, y)));
  }
  for (const char* y : {"mi_bits", "mi_test_bits"}) ceilings[y] = ceiling_of(group.trials, y);
  return {{"label", group.label},
          {"settings", as_json(group.settings)},
          {"size", group.trials[0]->criticality.size},
          {"control", group.trials[0]->criticality.control},
          {"tasks", group.trials.size()},
          {"counts", counts},
          {"lines", lines},
          {"exact", lines_of(exact_trials(group, all), "mi_bits", min_bits)},
          {"ceilings", ceilings},
          {"peaks", peaks},
          {"crossings", as_json(find_crossings(analysed("binder")))},
          {"examples", examples_of(group.trials)}};
}

}  // namespace infodim::report
