// The master's dealings with the store, before and after the work.
#pragma once

#include "campaign/options.hpp"
#include "campaign/reconcile.hpp"
#include "campaign/stop.hpp"
#include "store/lock.hpp"
#include "store/row_writer.hpp"

namespace infodim {

/// Counts of the experiment's own tasks.
struct CampaignResult {
  std::string name;
  size_t tasks = 0, done = 0, failed = 0;
  size_t ran = 0;  ///< Ended in this run.
  StopCause stop = StopCause::none;
  bool has_lattices = false;      ///< Whether there are sizes and temperatures to collapse.
  bool has_modes = false;         ///< Whether infodim exponents is the better command for them.
  std::filesystem::path rescued;  ///< The copy that holds the results, if the store was lost.

  size_t pending() const { return tasks - done - failed; }
};

std::filesystem::path crash_log_of(const std::filesystem::path& store);

/// What a run would do.
struct Preview {
  std::vector<PendingTask> to_run;
  size_t added = 0, done = 0, failed = 0;
  StoreLayout layout;
};

/// It takes no lock and writes nothing.
Preview preview_campaign(const CampaignOptions& options);

/// Takes the lock and makes the store hold every task. Returns those to run.
std::vector<PendingTask> open_books(const CampaignOptions& options, std::optional<StoreLock>& lock,
                                    CampaignResult& result);

/// Counts what the file holds of those, rather than what workers have reported, and rescues it if it has lost its name.
void close_books(const CampaignOptions& options, const std::vector<PendingTask>& tasks, const RowWriter& store,
                 CampaignResult& result);

}  // namespace infodim
