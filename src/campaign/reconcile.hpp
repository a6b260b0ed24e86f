// Lays a plan over a store: which tasks are new, which are done, and what the store must look like to hold them.
#pragma once

#include <vector>

#include "experiment/plan.hpp"
#include "store/builder.hpp"

namespace infodim {

struct PendingTask {
  size_t row;
  Task task;
  int crashes = 0;
};

/// It reads and writes the store in blocks, and holds none of its rows.
class Reconciled {
 public:
  /// The store need not exist. The plan must outlive this object. Tasks whose ids are in `redo` run again.
  Reconciled(std::filesystem::path store, const Experiment& experiment, const Plan& plan, bool retry_failed,
             const std::set<std::string>& redo = {});

  /// Of the store as it must be. Old rows keep their places, and new ones follow.
  StoreLayout layout() const;
  /// Builds the store anew, unless it is so already. The caller holds its lock.
  void update_store() const;

  std::vector<PendingTask> to_run;  ///< In order of their rows.

  // Counts of the plan's tasks.
  size_t added = 0, done = 0;
  size_t failed = 0;  ///< And not to be tried again.

 private:
  struct StoredRow {
    Status status;
    const Task* task = nullptr;  ///< If it is in the plan.
    bool is_reset = false;       ///< Workers only ever fill pending rows, so one that must run again is made pending.
  };

  std::vector<bool> match_rows(const Plan& plan);
  void for_each_row(const std::function<void(const Table&, size_t)>& kept,
                    const std::function<void(const Task&)>& fresh) const;

  std::filesystem::path store_;
  std::vector<StoredRow> stored_;
  Table head_;
  size_t damaged_ = 0;
  bool changed_ = false;
  /// Of two contents of one file, analysis takes that of the later row. So if a file has got an earlier content back,
  /// the rows that the plan uses must move behind the others.
  bool planned_move_last_ = false;
};

}  // namespace infodim
