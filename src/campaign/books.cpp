#include "campaign/books.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iterator>
#include <unordered_set>

#include "data/source.hpp"
#include "experiment/crash_log.hpp"
#include "store/builder.hpp"
#include "store/copies.hpp"
#include "store/reader.hpp"

namespace infodim {
namespace {

namespace fs = std::filesystem;

Table stored_table(const fs::path& store) {
  Table table = fs::exists(store) ? read_store(store) : Table();
  refuse_if_mostly_damaged(table, store);
  return table;
}

std::unordered_set<std::string> ids_with(const Table& table, Status status) {
  std::unordered_set<std::string> ids;
  for (size_t row = 0; row < table.rows(); ++row) {
    if (table.status[row] == status) ids.insert(table.find("id")->texts[row]);
  }
  return ids;
}

Plan own_plan(const Experiment& experiment, const CampaignOptions& options) {
  Plan plan = plan_tasks(experiment);
  for (const auto& [description, names] : plan.files) {
    const std::string more = names.size() > 1 ? fmt::format(" and {} like it", names.size() - 1) : "";
    fmt::print(stderr, "{}{}: {}.\n", *names.begin(), more, description);
  }
  for (const std::string& caution : plan.cautions) fmt::print(stderr, "Warning: {}.\n", caution);
  keep_shard(plan, options.shard);
  const auto done = ids_with(stored_table(options.except), Status::done);
  std::erase_if(plan.tasks, [&](const Task& task) { return done.contains(task.id); });
  return plan;
}

/// A task that has been marked as failed starts again from none, if it is retried.
std::map<std::string, int> crashes_of_pending(const Table& stored, const fs::path& log) {
  std::map<std::string, int> crashes = read_crash_log(log);
  if (crashes.empty()) return crashes;
  std::erase_if(crashes, [pending = ids_with(stored, Status::pending)](const auto& task) {
    return !pending.contains(task.first);
  });
  std::ofstream file(log);
  for (const auto& [id, count] : crashes) std::fill_n(std::ostream_iterator<std::string>(file, "\n"), count, id);
  return crashes;
}

}  // namespace

fs::path crash_log_of(const fs::path& store) { return fs::absolute(store).string() + ".crashes"; }

Reconciled preview_campaign(const CampaignOptions& options) {
  const Experiment experiment = read_experiment(options.experiment, options.overrides);
  const Plan plan = own_plan(experiment, options);
  return reconcile(stored_table(options.store), experiment, plan, options.retry_failed);
}

std::vector<PendingTask> open_books(const CampaignOptions& options, std::optional<StoreLock>& lock,
                                    CampaignResult& result) {
  const Experiment experiment = read_experiment(options.experiment, options.overrides);
  const Plan plan = own_plan(experiment, options);
  lock.emplace(options.store, StoreLock::Mode::claim);
  Table stored = stored_table(options.store);
  const size_t damaged = stored.count(Status::damaged);
  const std::map<std::string, int> crashes = crashes_of_pending(stored, crash_log_of(options.store));
  Reconciled state = reconcile(std::move(stored), experiment, plan, options.retry_failed);
  if (state.changed) {
    keep_copy_if_damaged(damaged, options.store);
    write_store(state.table, options.store);
  }
  for (PendingTask& pending : state.to_run) {
    if (const auto found = crashes.find(pending.task.id); found != crashes.end()) pending.crashes = found->second;
  }
  result = {experiment.name, plan.tasks.size(), state.done, state.failed};
  if (!plan.tasks.empty()) {
    const Values first = plan.tasks.front().values();
    const auto& criticality = source_of(first).criticality;
    result.has_lattices = criticality && first.contains(criticality(first).control) && !first.contains("beta");
  }
  fmt::print(stderr, "{}: {} tasks, {} done, {} to run.\n", experiment.name, result.tasks, result.done,
             state.to_run.size());
  return std::move(state.to_run);
}

void close_books(const CampaignOptions& options, const std::vector<PendingTask>& tasks, const RowWriter& store,
                 CampaignResult& result) {
  if (!store.is_in_place() || stop_cause() == StopCause::store_lost) {
    request_stop(StopCause::store_lost);
    result.rescued = keep_copy(store.open_file(), options.store, "rescued");
  }
  const Table table = read_store(result.rescued.empty() ? options.store : result.rescued);
  const std::vector<std::string>& ids = table.find("id")->texts;
  for (const auto& [row, task, crashes] : tasks) {
    const Status status = row < ids.size() && ids[row] == task.id ? table.status[row] : Status::pending;
    if (status != Status::done && status != Status::failed) continue;
    ++(status == Status::done ? result.done : result.failed);
    ++result.ran;
  }
  if (table.count(Status::pending) == 0) fs::remove(crash_log_of(options.store));
  if (result.pending() > 0) result.stop = std::max(stop_cause(), StopCause::no_workers);
}

}  // namespace infodim
