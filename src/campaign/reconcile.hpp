// Lays a plan over a store: which tasks are new, which are done, and what the store must look like to hold them.
#pragma once

#include <vector>

#include "experiment/plan.hpp"
#include "store/table.hpp"

namespace infodim {

struct PendingTask {
  size_t row;
  Task task;
  int crashes = 0;
};

struct Reconciled {
  Table table;           ///< Old rows keep their places, and new ones follow.
  bool changed = false;  ///< Whether the file must be built anew.
  std::vector<PendingTask> to_run;

  // Counts of the plan's tasks.
  size_t added = 0, done = 0;
  size_t failed = 0;   ///< And not to be tried again.
  size_t damaged = 0;  ///< And so among those to run.
};

/// `stored` is empty for a new store.
Reconciled reconcile(Table stored, const Experiment& experiment, const Plan& plan, bool retry_failed);

}  // namespace infodim
