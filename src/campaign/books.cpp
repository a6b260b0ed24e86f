#include "campaign/books.hpp"

#include <fmt/format.h>

#include <fstream>
#include <iterator>

#include "data/source.hpp"
#include "experiment/runner.hpp"
#include "store/builder.hpp"
#include "store/reader.hpp"

namespace infodim {
namespace {

namespace fs = std::filesystem;

void for_each_row(const fs::path& store, const auto& visit) {
  if (!fs::exists(store)) return;
  read_in_blocks(store, [&](const Table& block, size_t first_row) {
    for (size_t row = 0; const std::string& id : block.find("id")->texts) {
      visit(first_row + row, id, block.status[row]);
      ++row;
    }
  });
}

void drop_done(Plan& plan, const fs::path& store) {
  const std::vector<const Task*> sorted = plan.by_id();
  std::vector<bool> is_done(sorted.size());
  for_each_row(store, [&](size_t, std::string_view id, Status status) {
    for (const Task* task : std::ranges::equal_range(sorted, id, {}, &Task::id)) {
      is_done[task - plan.tasks.data()] = status == Status::done;
    }
  });
  std::erase_if(plan.tasks, [&](const Task& task) { return is_done[&task - plan.tasks.data()]; });
}

Plan own_plan(const Experiment& experiment, const CampaignOptions& options) {
  Plan plan = plan_tasks(experiment);
  for (const auto& [description, names] : plan.files) {
    const std::string more = names.size() > 1 ? fmt::format(" and {} like it", names.size() - 1) : "";
    fmt::print(stderr, "{}{}: {}.\n", *names.begin(), more, description);
  }
  for (const std::string& caution : plan.cautions) fmt::print(stderr, "Warning: {}.\n", caution);
  keep_shard(plan, options.shard);
  if (!options.except.empty()) drop_done(plan, options.except);
  return plan;
}

/// A task that has been marked as failed starts again from none, if it is retried.
std::map<std::string, int> crashes_of_pending(const fs::path& store) {
  const fs::path log = crash_log_of(store);
  const std::map<std::string, int> logged = read_crash_log(log);
  std::map<std::string, int> crashes;
  if (logged.empty()) return crashes;
  for_each_row(store, [&](size_t, const std::string& id, Status status) {
    if (status == Status::pending && logged.contains(id)) crashes[id] = logged.at(id);
  });
  std::ofstream file(log);
  for (const auto& [id, count] : crashes) std::fill_n(std::ostream_iterator<std::string>(file, "\n"), count, id);
  return crashes;
}

}  // namespace

fs::path crash_log_of(const fs::path& store) { return fs::absolute(store).string() + ".crashes"; }

Preview preview_campaign(const CampaignOptions& options) {
  const Experiment experiment = read_experiment(options.experiment, options.overrides);
  const Plan plan = own_plan(experiment, options);
  Reconciled state(options.store, experiment, plan, options.retry_failed, options.redo);
  StoreLayout layout = state.layout();
  return {std::move(state.to_run), state.added, state.done, state.failed, std::move(layout)};
}

std::vector<PendingTask> open_books(const CampaignOptions& options, std::optional<StoreLock>& lock,
                                    CampaignResult& result) {
  const Experiment experiment = read_experiment(options.experiment, options.overrides);
  const Plan plan = own_plan(experiment, options);
  lock.emplace(options.store, StoreLock::Mode::claim);
  const std::map<std::string, int> crashes = crashes_of_pending(options.store);
  Reconciled state(options.store, experiment, plan, options.retry_failed, options.redo);
  state.update_store();
  for (PendingTask& pending : state.to_run) {
    const auto found = crashes.find(std::string(pending.task.id()));
    if (found != crashes.end()) pending.crashes = found->second;
  }
  result = {experiment.name, plan.tasks.size(), state.done, state.failed};
  if (!plan.tasks.empty()) {
    const Values first = plan.tasks.front().values();
    const auto& criticality = source_of(first).criticality;
    result.has_lattices =
        criticality && first.contains(criticality(first).control) && text(first, "method") != "bottleneck";
    result.has_modes = text(first, "method") == "modes";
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
  bool any_is_pending = false;
  for_each_row(result.rescued.empty() ? options.store : result.rescued,
               [&](size_t row, const std::string& id, Status status) {
                 any_is_pending = any_is_pending || status == Status::pending;
                 const auto own = std::ranges::lower_bound(tasks, row, {}, &PendingTask::row);
                 if (own == tasks.end() || own->task.id() != id || (status != Status::done && status != Status::failed))
                   return;
                 ++(status == Status::done ? result.done : result.failed);
                 ++result.ran;
               });
  if (!any_is_pending) fs::remove(crash_log_of(options.store));
  if (result.pending() > 0) result.stop = std::max(stop_cause(), StopCause::no_workers);
}

}  // namespace infodim
