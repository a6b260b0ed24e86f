#include "report/next_experiment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "experiment/catalogue.hpp"
#include "experiment/task.hpp"

namespace infodim::report {
namespace {

using namespace scaling;

const FinishedTask& nearest(const FinishedTasks& trials, double size, double control) {
  return **std::ranges::min_element(trials, {}, [&](const FinishedTask* trial) {
    return std::pair(std::abs(std::log(trial->size() / size)), std::abs(trial->control() - control));
  });
}

/// A text is quoted unless it is a plain word.
std::string spelt(const std::string& name, const Value& value) {
  std::string text = to_text(value);
  if (const Setting* setting = find_setting(name); setting && value == Value(0.0) && !setting->zero_word.empty())
    return setting->zero_word;
  if (std::holds_alternative<double>(value) ||
      (find_setting(name) && find_setting(name)->type == Setting::Type::choice))
    return text;
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::vector<NextGrid> next_grids(const Refinement& refinement, const FinishedTasks& all) {
  std::map<Values, double> next_seeds;
  for (const FinishedTask* trial : all) {
    Values point = trial->settings;
    point.erase("seed");
    next_seeds[point] = std::max(next_seeds[point], lookup(trial->settings, "seed") + 1);
  }
  const double middle = (refinement.bracket.low + refinement.bracket.high) / 2;
  std::map<std::tuple<double, double, int>, NextGrid> grids;
  for (const auto& [size, control, seeds] : refinement.design.batches) {
    const FinishedTask &model = nearest(refinement.group.trials, size, middle),
                       &like = nearest(refinement.group.trials, size, control);
    Values point = model.settings;
    point.erase("seed");
    point[model.criticality.size] = size;
    point[model.criticality.control] = control;
    const double first = next_seeds[point];
    NextGrid& grid =
        grids.try_emplace({size, first, seeds}, NextGrid{point, model.criticality, size, {}, first, 1.0 * seeds, 0})
            .first->second;
    grid.controls.push_back(control);
    const double axes = std::fmax(lookup(point, "axes"), 2);
    grid.core_seconds += seeds * lookup(like.results.values, "seconds") * std::pow(size / like.size(), axes);
  }
  std::vector<NextGrid> listed;
  listed.reserve(grids.size());
  for (const auto& [key, grid] : grids) listed.push_back(grid);
  return listed;
}

std::string as_document(const NextGrid& grid) {
  Values settings = without_defaults(grid.settings);
  for (const std::string& name : {grid.axes.size, grid.axes.control, std::string("source")}) settings.erase(name);
  std::map<std::string, std::vector<std::string>> sections;
  sections["data"] = {"source: " + text(grid.settings, "source"), fmt::format("{}: {}", grid.axes.size, grid.size),
                      fmt::format("{}: [{}]", grid.axes.control, fmt::join(grid.controls, ", "))};
  for (const auto& [name, value] : settings)
    sections[find_setting(name) ? find_setting(name)->section : "data"].push_back(name + ": " + spelt(name, value));
  std::string document = "---\n";
  for (const auto& [section, pairs] : sections)
    document += fmt::format("{}: {{{}}}\n", section, fmt::join(pairs, ", "));
  if (grid.first_seed == 0) return document + fmt::format("seeds: {}\n", grid.seeds);
  return document + fmt::format("seeds: {{from: {}, to: {}}}\n", grid.first_seed, grid.first_seed + grid.seeds - 1);
}

}  // namespace infodim::report
