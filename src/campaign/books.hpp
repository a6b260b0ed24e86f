// The master's dealings with the store, before and after the work: which tasks are new, which are done, and what the
// store must look like to hold them.
#pragma once

#include <filesystem>
#include <set>

#include "campaign/stop.hpp"
#include "experiment/plan.hpp"
#include "store/builder.hpp"
#include "store/lock.hpp"
#include "store/row_writer.hpp"

namespace infodim {

enum class Writer { automatic, workers, master };

/// What a user asks of a campaign.
struct CampaignOptions {
  std::filesystem::path experiment, store;
  std::vector<std::string> overrides;
  Shard shard;
  std::filesystem::path except;  ///< A store whose finished tasks are left out, if it exists.
  DeviceChoice device = DeviceChoice::automatic;
  int threads = 0;  ///< For each worker; 0 divides the cores among them.
  std::optional<double> time_limit_seconds;
  double worker_timeout_seconds = 0;
  bool retry_failed = false, requeue = false;
  std::set<std::string> redo;  ///< The ids of ended tasks to run again. Only the master needs them.
  Writer writer = Writer::automatic;
};

struct PendingTask {
  size_t row;
  Task task;
  int crashes = 0;
};

/// Of the experiment's own tasks.
struct Books {
  std::string name;
  size_t tasks = 0, added = 0, done = 0;
  size_t failed = 0;                ///< And not to be tried again.
  size_t ran = 0;                   ///< Ended in this run.
  std::vector<PendingTask> to_run;  ///< In order of their rows.
  StoreLayout layout;               ///< A preview's.
  std::string analysis;             ///< The command that finds their Tc, if there are sizes and temperatures.
  StopCause stop = StopCause::none;
  std::filesystem::path rescued;  ///< The copy that holds the results, if the store was lost.

  size_t pending() const { return tasks - done - failed; }
};

std::filesystem::path crash_log_of(const std::filesystem::path& store);

/// What a run would do. It takes no lock and writes nothing.
Books preview_campaign(const CampaignOptions& options);

/// Takes the lock and makes the store hold every task.
Books open_books(const CampaignOptions& options, std::optional<StoreLock>& lock);

/// Counts what the file holds, rather than what workers have reported, and rescues it if it has lost its name.
void close_books(const CampaignOptions& options, const RowWriter& store, Books& books);

}  // namespace infodim
