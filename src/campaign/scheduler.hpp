// Deals out the tasks in groups of one shape, costliest first.
#pragma once

#include <span>
#include <vector>

#include "campaign/reconcile.hpp"

namespace infodim {

/// How many tasks that share their samples go to one thread, in a campaign of so many tasks and threads.
size_t most_sharing(size_t tasks, int threads);

class Scheduler {
 public:
  Scheduler(const std::vector<PendingTask>& tasks, int workers);

  /// About a minute's work for such a worker, and less towards the end, so that all workers finish together. Or, for a
  /// CPU, a few tasks that share their samples. Empty when nothing is left.
  std::span<const PendingTask> next_group(int threads, bool on_gpu);

  /// A task that was dealt and not done. It comes next.
  void take_back(const PendingTask& pending);

 private:
  std::vector<PendingTask> tasks_;
  size_t next_ = 0;
  int workers_;
  double seconds_left_ = 0;
};

}  // namespace infodim
