#include "campaign/reconcile.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "store/builder.hpp"
#include "store/reader.hpp"

namespace infodim {
namespace {

/// Wide enough for `value`.
void add_setting(Table& table, const Setting& setting, const Value& value = "") {
  const int bytes = setting.is_text() ? std::max(static_cast<int>(to_text(value).size()), 1) : 0;
  table.add_column({setting.name, setting.unit, setting.help, bytes}, Role::setting);
}

void add_columns(Table& table, const Plan& plan) {
  for (const TaskKind* kind : plan.kinds) {
    for (const Setting& setting : kind->settings) add_setting(table, setting);
    for (const Quantity& result : kind->method->results) table.add_column(result, Role::result);
    for (const Quantity& series : kind->method->series) table.add_pool(series);
  }
  std::vector labels(plan.labels.begin(), plan.labels.end());
  std::ranges::sort(labels, {}, &Setting::name);
  for (const Setting* label : labels) add_setting(table, *label);
  add_setting(table, seed_setting());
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

void widen_texts(Table& table, const Plan& plan) {
  std::set<std::pair<const Setting*, Value>> texts;
  for (const TaskKind* kind : plan.kinds) {
    texts.emplace(find_setting("source"), kind->source->name);
    texts.emplace(find_setting("method"), kind->method->name);
    for (const Setting& setting : kind->settings) texts.emplace(&setting, setting.frozen().value_or(""));
  }
  for (const Task& task : plan.tasks) {
    for (const auto& changed : task.point->changed) {
      if (changed.first->is_text()) texts.insert(changed);
    }
  }
  for (const auto& [setting, value] : texts) add_setting(table, *setting, value);
}

}  // namespace

/// Returns for each task whether it has a row. A damaged row may have lost its id but kept its settings.
std::vector<bool> Reconciled::match_rows(const Plan& plan) {
  std::vector<bool> has_row(plan.tasks.size());
  if (!exists(store_)) return has_row;
  const auto claim = [&, sorted = plan.by_id()](std::string_view id) -> const Task* {
    const auto found = std::ranges::lower_bound(sorted, id, {}, &Task::id);
    if (found == sorted.end() || (*found)->id() != id || has_row[*found - plan.tasks.data()]) return nullptr;
    has_row[*found - plan.tasks.data()] = true;
    return *found;
  };
  std::map<size_t, std::string> by_settings;
  size_t ended = 0;
  read_in_blocks(store_, [&](const Table& block, size_t first_row) {
    head_.add_columns_of(block);
    head_.experiments = block.experiments;
    changed_ = changed_ || block.amended;
    damaged_ += block.count(Status::damaged);
    ended += block.rows() - block.count(Status::pending);
    for (size_t row = 0; const std::string& id : block.find("id")->texts) {
      stored_.push_back({block.status[row], claim(id)});
      try {
        if (!stored_.back().task && block.status[row] == Status::damaged) {
          by_settings[first_row + row] = identity(block.values(row, Role::setting));
        }
      } catch (const std::exception&) {
        by_settings.erase(first_row + row);  // Its settings are lost too. It stays, marked as damaged.
      }
      ++row;
    }
  });
  refuse_if_mostly_damaged(damaged_, ended, store_);
  for (const auto& [row, id] : by_settings) stored_[row].task = claim(id);
  return has_row;
}

Reconciled::Reconciled(std::filesystem::path store, const Experiment& experiment, const Plan& plan, bool retry_failed,
                       const std::set<std::string>& redo)
    : store_(std::move(store)) {
  const std::vector<bool> has_row = match_rows(plan);
  const auto is_unplanned = [](const StoredRow& row) { return row.task == nullptr; };
  planned_move_last_ = head_.find("content") && !std::ranges::is_partitioned(stored_, is_unplanned);
  to_run.reserve(plan.tasks.size());
  size_t place = planned_move_last_ ? std::ranges::count_if(stored_, is_unplanned) : 0;
  for (auto& [status, task, is_reset] : stored_) {
    if (task) {
      is_reset = status == Status::damaged || (status == Status::failed && retry_failed) ||
                 (!redo.empty() && redo.contains(std::string(task->id())));
      if (is_reset || status == Status::pending) to_run.push_back({place, *task});
      done += status == Status::done && !is_reset ? 1 : 0;
      failed += status == Status::failed && !is_reset ? 1 : 0;
      changed_ = changed_ || is_reset;
    }
    place += task || !planned_move_last_ ? 1 : 0;
  }
  for (size_t i = 0; i < plan.tasks.size(); ++i) {
    if (!has_row[i]) to_run.push_back({place + added++, plan.tasks[i]});
  }

  const size_t before = layout_size(head_);
  add_columns(head_, plan);
  const ExperimentText text{experiment.name, experiment.text, experiment.overrides, experiment.analysis};
  changed_ = changed_ || planned_move_last_ || added > 0 || layout_size(head_) != before || head_.experiments.empty() ||
             head_.experiments.back() != text;
  if (changed_) widen_texts(head_, plan);
  std::erase(head_.experiments, text);
  head_.experiments.push_back(text);
}

void Reconciled::for_each_row(const std::function<void(const Table&, size_t)>& kept,
                              const std::function<void(const Task&)>& fresh) const {
  for (const bool takes_late_rows : {false, true}) {
    if (stored_.empty() || (takes_late_rows && !planned_move_last_)) break;
    read_in_blocks(store_, [&](const Table& block, size_t first_row) {
      for (size_t row = 0; row < block.rows(); ++row) {
        const StoredRow& stored = stored_.at(first_row + row);
        if ((planned_move_last_ && stored.task) != takes_late_rows) continue;
        stored.is_reset ? fresh(*stored.task) : kept(block, row);
      }
    });
  }
  for (const PendingTask& pending : std::span(to_run).last(added)) fresh(pending.task);
}

StoreLayout Reconciled::layout() const {
  StoreLayout layout{head_, stored_.size() + added};
  for (const Pool& pool : head_.pools) layout.pool_values[pool.about.name] = 0;
  const auto kept = [&](const Table& block, size_t row) {
    for (const Pool& pool : block.pools) layout.pool_values[pool.about.name] += pool.room(row, block.status[row]);
  };
  for_each_row(kept, [&](const Task& task) {
    for (const auto& [name, length] : *task.point->series_lengths) layout.pool_values[name] += length;
  });
  return layout;
}

void Reconciled::update_store() const {
  if (!changed_) return;
  keep_copy_if_damaged(damaged_, store_);
  const auto give_blocks = [&](const TakeBlock& take) {
    Table block = head_;
    const auto with_room = [&]() -> Table& {
      if (block.rows() == block_rows) take(std::exchange(block, head_));
      return block;
    };
    Values cells;
    const GridPoint* point_of_cells = nullptr;
    const auto fresh = [&](const Task& task) {
      if (std::exchange(point_of_cells, task.point.get()) != task.point.get()) cells = task.values();
      cells["seed"] = task.seed;
      cells["id"] = std::string(task.id());
      with_room().append(cells, *task.point->series_lengths);
    };
    for_each_row([&](const Table& old, size_t row) { with_room().append(old, row); }, fresh);
    take(block);
  };
  write_store(layout(), give_blocks, store_);
}

}  // namespace infodim
