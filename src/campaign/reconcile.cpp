#include "campaign/reconcile.hpp"

#include <algorithm>
#include <unordered_map>

#include "experiment/catalogue.hpp"

namespace infodim {
namespace {

void add_columns(Table& table, const Plan& plan) {
  const auto add_setting = [&](const Setting& setting) {
    table.add_column({setting.name, setting.unit, setting.help, setting.is_text() ? 1 : 0}, Role::setting);
  };
  for (const TaskKind* kind : plan.kinds) {
    for (const Setting& setting : kind->settings) add_setting(setting);
    for (const Quantity& result : kind->method->results) table.add_column(result, Role::result);
    for (const Quantity& series : kind->method->series) table.add_pool(series);
  }
  add_setting(seed_setting());
  for (const TaskKind* kind : plan.kinds) {
    for (const Quantity& observable : kind->source->observables) table.add_column(observable, Role::result);
  }
  for (const Quantity& column : provenance_columns()) table.add_column(column, Role::provenance);
  table.add_column({"id", "", "The task's identity, a hash of its settings and seed.", 36}, Role::bookkeeping);
}

/// Grows whenever a column or a pool is added, or a text column widened.
size_t layout_size(const Table& table) {
  size_t size = table.pools.size();
  for (const Column& column : table.columns) size += 1 + column.about.text_bytes;
  return size;
}

/// For each stored row, its task in the plan, or null. A damaged row may have lost its id but kept its settings.
std::vector<const Task*> match_rows(const Table& stored, const Plan& plan) {
  std::vector<const Task*> tasks(stored.rows());
  if (tasks.empty()) return tasks;
  std::unordered_map<std::string_view, const Task*> unclaimed;
  for (const Task& task : plan.tasks) unclaimed.emplace(task.id, &task);
  const auto claim = [&](size_t row, const std::string& id) {
    if (const auto found = unclaimed.extract(id)) tasks[row] = found.mapped();
  };
  const std::vector<std::string>& ids = stored.find("id")->texts;
  for (size_t row = 0; row < tasks.size(); ++row) claim(row, ids[row]);
  for (size_t row = 0; row < tasks.size(); ++row) {
    if (tasks[row] || stored.status[row] != Status::damaged) continue;
    try {
      claim(row, identity(stored.values(row, Role::setting)));
    } catch (const std::exception&) {
      continue;  // Its settings are lost too. It stays, marked as damaged.
    }
  }
  return tasks;
}

/// Of two contents of one file, analysis takes that of the later row. So if a file has got an earlier content back, the
/// rows that the plan uses must move behind the others. Returns whether they did.
bool put_current_contents_last(Table& table, std::vector<const Task*>& task_of_row) {
  const auto is_unplanned = [](const Task* task) { return task == nullptr; };
  if (!table.find("content") || std::ranges::is_partitioned(task_of_row, is_unplanned)) return false;
  Table moved{.experiments = table.experiments};
  moved.add_columns_of(table);
  for (const bool unplanned : {true, false}) {
    for (size_t row = 0; row < table.rows(); ++row) {
      if (is_unplanned(task_of_row[row]) == unplanned) moved.append(table, row);
    }
  }
  table = std::move(moved);
  std::ranges::stable_partition(task_of_row, is_unplanned);
  return true;
}

void append_pending(Table& table, const Task& task) {
  Values cells = task.values();
  cells["id"] = task.id;
  table.append(cells, task.point->needs.series_lengths);
}

}  // namespace

Reconciled reconcile(Table stored, const Experiment& experiment, const Plan& plan, bool retry_failed) {
  Reconciled result;
  std::vector<const Task*> task_of_row = match_rows(stored, plan);
  const bool amended = stored.amended, moved = put_current_contents_last(stored, task_of_row);
  std::vector<bool> has_row(plan.tasks.size()), reset(stored.rows());
  for (size_t row = 0; row < stored.rows(); ++row) {
    const Task* task = task_of_row[row];
    if (!task) continue;
    has_row[task - plan.tasks.data()] = true;
    const Status status = stored.status[row];
    reset[row] = status == Status::damaged || (status == Status::failed && retry_failed);
    if (reset[row] || status == Status::pending) result.to_run.push_back({row, *task});
    result.done += status == Status::done ? 1 : 0;
    result.failed += status == Status::failed && !retry_failed ? 1 : 0;
    result.damaged += status == Status::damaged ? 1 : 0;
  }

  // Workers only ever fill pending rows, so a row that must run again is first made pending in a new file.
  Table& table = result.table;
  result.changed = std::ranges::find(reset, true) != reset.end();
  if (result.changed) {
    table.add_columns_of(stored);
    table.experiments = stored.experiments;
    add_columns(table, plan);
    for (size_t row = 0; row < stored.rows(); ++row) {
      reset[row] ? append_pending(table, *task_of_row[row]) : table.append(stored, row);
    }
  } else {
    table = std::move(stored);
    const size_t before = layout_size(table);
    add_columns(table, plan);
    result.changed = layout_size(table) != before;
  }

  std::vector<const Task*> added;
  std::map<std::string, size_t> series_values;
  for (size_t i = 0; i < plan.tasks.size(); ++i) {
    if (has_row[i]) continue;
    added.push_back(&plan.tasks[i]);
    for (const auto& [name, length] : plan.tasks[i].point->needs.series_lengths) series_values[name] += length;
  }
  table.reserve(added.size(), series_values);
  for (const Task* task : added) {
    result.to_run.push_back({table.rows(), *task});
    append_pending(table, *task);
  }
  result.added = added.size();
  const ExperimentText text{experiment.name, experiment.text, experiment.overrides, experiment.analysis};
  result.changed = result.changed || amended || moved || result.added > 0 || table.experiments.empty() ||
                   table.experiments.back() != text;
  std::erase(table.experiments, text);
  table.experiments.push_back(text);
  return result;
}

}  // namespace infodim
