#include "scaling/trials.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "data/sources/path_pattern.hpp"
#include "scaling/average.hpp"

namespace infodim::scaling {
namespace {

using ValueSets = std::map<std::string, std::set<Value>>;

std::string listed_values(const std::set<Value>& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const Value& value : values) texts.push_back(to_text(value));
  return fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace

bool reads_one_file(const FinishedTask& trial) {
  return trial.settings.contains("path") && !is_in_paths("seed", trial.settings);
}

double FinishedTask::size() const { return lookup(settings, criticality.size); }
double FinishedTask::control() const { return lookup(settings, criticality.control); }

const Quantity& FinishedTask::about(std::string_view result) const {
  static const Quantity unknown;
  const auto found = std::ranges::find(columns, result, &Quantity::name);
  return found == columns.end() ? unknown : *found;
}

std::vector<Group> scaling_groups(const FinishedTasks& trials) {
  std::set<std::string> names;
  for (const FinishedTask* trial : trials) names.insert({trial->criticality.size, trial->criticality.control});
  return group_by(trials, {names.begin(), names.end()});
}

std::vector<Group> group_by(const FinishedTasks& trials, const std::vector<std::string>& varying) {
  std::vector<Group> groups;
  std::map<Values, size_t> places;
  for (const FinishedTask* trial : trials) {
    Values shared = trial->settings;
    shared.erase("seed");
    for (const std::string& name : varying) shared.erase(name);
    const auto [place, is_new] = places.try_emplace(shared, groups.size());
    if (is_new) groups.push_back({shared});
    groups[place->second].trials.push_back(trial);
  }
  relabel(groups);
  return groups;
}

void relabel(std::vector<Group>& groups) {
  ValueSets seen;
  for (const Group& group : groups) {
    for (const auto& [name, value] : group.settings) seen[name].insert(value);
  }
  for (Group& group : groups) {
    Values telling = group.settings;
    std::erase_if(telling, [&](const auto& setting) { return seen[setting.first].size() < 2; });
    group.label = to_text(telling);
  }
}

std::optional<Value> FinishedTask::cell(const std::string& name) const {
  for (const Values* values : {&settings, &results.values}) {
    if (const auto found = values->find(name); found != values->end()) return found->second;
  }
  return std::nullopt;
}

bool FinishedTask::passes(const Filter& filter) const {
  return std::ranges::all_of(filter, [&](const Clause& clause) { return clause.holds(cell(clause.name)); });
}

FinishedTasks select(const FinishedTasks& trials, const Filter& where) {
  const auto names = [&] {
    std::set<std::string> seen;
    for (const FinishedTask* trial : trials) {
      for (const auto& [name, value] : trial->results.values) seen.insert(name);
    }
    return std::vector(seen.begin(), seen.end());
  };
  const auto cell = [&](size_t row, const std::string& name) { return trials[row]->cell(name); };
  FinishedTasks chosen;
  for (const size_t row : passing({trials.size(), cell, names}, where)) chosen.push_back(trials[row]);
  return chosen;
}

double lookup(const Values& values, std::string_view name) {
  const auto found = values.find(name);
  const double* value = found == values.end() ? nullptr : std::get_if<double>(&found->second);
  return value && std::isfinite(*value) ? *value : undefined;
}

bool has_result(const FinishedTasks& trials, std::string_view y) {
  return std::ranges::any_of(trials,
                             [&](const FinishedTask* trial) { return !std::isnan(lookup(trial->results.values, y)); });
}

double ceiling_of(const FinishedTasks& trials, std::string_view y) {
  if (y != "mi_bits" && y != "mi_test_bits") return undefined;
  const char* name = y == "mi_bits" ? "mi_ceiling_bits" : "mi_test_ceiling_bits";
  double lowest = undefined;
  for (const FinishedTask* trial : trials) lowest = std::fmin(lowest, lookup(trial->results.values, name));
  return lowest;
}

bool is_gated(const FinishedTasks& point, std::string_view y, double min_bits) {
  double bits = 0;
  for (const FinishedTask* trial : point) bits += lookup(trial->results.values, "mi_test_bits");
  return point[0]->about(y).kind == Quantity::Kind::dimension && bits / point.size() < min_bits;
}

std::map<double, std::map<double, FinishedTasks>> by_point(const FinishedTasks& trials) {
  std::map<double, std::map<double, FinishedTasks>> points;
  for (const FinishedTask* trial : trials) {
    if (!std::isnan(trial->size() + trial->control())) points[trial->size()][trial->control()].push_back(trial);
  }
  return points;
}

Curves curves_of(const FinishedTasks& trials, std::string_view y, double min_bits) {
  std::map<double, TrialsByControl> values;
  std::map<std::pair<double, double>, double> own_variances;
  for (const auto& [size, points] : by_point(trials)) {
    for (const auto& [control, seeds] : points) {
      if (is_gated(seeds, y, min_bits)) continue;
      for (const FinishedTask* trial : seeds) {
        const double value = lookup(trial->results.values, y);
        if (std::isnan(value)) continue;
        values[size][control].push_back(value);
        own_variances[{size, control}] += std::pow(lookup(trial->results.values, trial->about(y).error), 2);
      }
    }
  }
  Curves curves;
  for (auto& [size, by_control] : values) {
    // The order of a store's rows must not change the bootstrap's draws.
    for (auto& [control, seeds] : by_control) std::ranges::sort(seeds);
    Curve& curve = curves.emplace_back(average(size, by_control));
    // A method that states its own error needs no second seed.
    for (size_t i = 0; i < curve.points.size(); ++i) {
      Point& point = curve.points[i];
      const double own_variance = own_variances[{size, point.control}], seeds = curve.trials[i].size();
      if (own_variance > 0 && reads_one_file(*trials.front())) {
        point.error = std::fmax(point.error, std::sqrt(own_variance / seeds));
        curve.trials[i] = {point.value};
      } else {
        point.error = std::fmax(point.error, std::sqrt(own_variance) / seeds);
      }
    }
  }
  return curves;
}

std::string training_warning(size_t unfinished, size_t trained) {
  if (unfinished == 0) return "";
  return fmt::format(
      "{} of the {} trained tasks had their best epoch last, so their training is unfinished: the information reads "
      "low, and the dimension may be wrong. Raise epochs",
      unfinished, trained);
}

std::string training_warning(const FinishedTasks& trials) {
  size_t unfinished = 0, trained = 0;
  for (const FinishedTask* trial : trials) {
    const double best = lookup(trial->results.values, "best_epoch");
    trained += std::isnan(best) ? 0 : 1;
    unfinished += best == lookup(trial->results.values, "epochs_run") ? 1 : 0;
  }
  return training_warning(unfinished, trained);
}

std::string revision_warning(const FinishedTasks& trials) {
  std::set<Value> revisions;
  for (const FinishedTask* trial : trials) {
    const Values& values = trial->results.values;
    if (const auto found = values.find("revision"); found != values.end()) revisions.insert(found->second);
  }
  if (revisions.size() < 2) return "";
  return fmt::format("these tasks mix revisions of the algorithm ({}); run the experiment into a new store",
                     listed_values(revisions));
}

}  // namespace infodim::scaling
