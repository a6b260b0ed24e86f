#include "scaling/trials.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace infodim::scaling {

double lookup(const Values& values, std::string_view name) {
  const auto found = values.find(name);
  const double* value = found == values.end() ? nullptr : std::get_if<double>(&found->second);
  return value && std::isfinite(*value) ? *value : undefined;
}

const Quantity& FinishedTask::about(std::string_view name) const {
  static const Quantity unknown;
  const auto found = std::ranges::find(columns, name, &Quantity::name);
  return found == columns.end() ? unknown : *found;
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

bool FinishedTask::has_size_and_control() const { return !std::isnan(size() + control()); }

bool FinishedTask::reads_one_file() const {
  const std::string paths = to_text(cell("path").value_or("")) + " " + to_text(cell("y_path").value_or(""));
  return settings.contains("path") && paths.find("{seed}") == paths.npos && paths.find("{seed:") == paths.npos;
}

FinishedTasks tasks_if(FinishedTasks trials, const std::function<bool(const FinishedTask&)>& passes) {
  std::erase_if(trials, [&](const FinishedTask* trial) { return !passes(*trial); });
  return trials;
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

bool has_result(const FinishedTasks& trials, std::string_view y) {
  return std::ranges::any_of(trials, [&](const FinishedTask* trial) { return !std::isnan(trial->result(y)); });
}

std::map<Value, FinishedTasks> by_value(const FinishedTasks& trials, const std::string& name) {
  std::map<Value, FinishedTasks> split;
  for (const FinishedTask* trial : trials) {
    if (const std::optional<Value> value = trial->cell(name)) split[*value].push_back(trial);
  }
  return split;
}

std::map<double, std::map<double, FinishedTasks>> by_point(const FinishedTasks& trials) {
  std::map<double, std::map<double, FinishedTasks>> points;
  for (const FinishedTask* trial : trials) {
    if (trial->has_size_and_control()) points[trial->size()][trial->control()].push_back(trial);
  }
  return points;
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

std::vector<Group> scaling_groups(const FinishedTasks& trials) {
  std::set<std::string> names;
  for (const FinishedTask* trial : trials) names.insert({trial->criticality.size, trial->criticality.control});
  return group_by(trials, {names.begin(), names.end()});
}

void relabel(std::vector<Group>& groups) {
  const auto differing = differences(groups);
  for (Group& group : groups) {
    Values telling = group.settings;
    std::erase_if(telling, [&](const auto& setting) { return !differing.contains(setting.first); });
    group.label = to_text(telling);
  }
}

std::map<std::string, std::set<Value>> differences(const std::vector<Group>& groups) {
  std::map<std::string, std::set<Value>> seen;
  for (const Group& group : groups) {
    for (const auto& [name, value] : group.settings) seen[name].insert(value);
  }
  std::erase_if(seen, [](const auto& entry) { return entry.second.size() < 2; });
  return seen;
}

void warn_of_revisions(const FinishedTasks& trials, std::vector<std::string>& warnings) {
  std::vector<std::string> revisions;
  for (const auto& [revision, own] : by_value(trials, "revision")) revisions.push_back(to_text(revision));
  if (revisions.size() < 2) return;
  warnings.push_back(fmt::format("these tasks mix revisions of the algorithm ({}); run the experiment into a new store",
                                 fmt::join(revisions, ", ")));
}

void UnfinishedTraining::add(double best_epoch, double epochs_run) {
  trained += std::isnan(best_epoch) ? 0 : 1;
  unfinished += best_epoch == epochs_run ? 1 : 0;
}

std::string UnfinishedTraining::warning() const {
  if (unfinished == 0) return "";
  return fmt::format(
      "{} of the {} trained tasks had their best epoch last, so their training is unfinished: the information reads "
      "low, and the dimension may be wrong. Raise epochs",
      unfinished, trained);
}

void warn_of_training(const FinishedTasks& trials, std::vector<std::string>& warnings) {
  UnfinishedTraining count;
  for (const FinishedTask* trial : trials) count.add(trial->result("best_epoch"), trial->result("epochs_run"));
  if (count.unfinished > 0) warnings.push_back(count.warning());
}

}  // namespace infodim::scaling
