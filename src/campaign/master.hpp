// The master's side of a campaign: it answers reports with orders, whether they come by MPI or from its own process.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "campaign/messages.hpp"
#include "campaign/progress.hpp"
#include "campaign/scheduler.hpp"
#include "store/lock.hpp"

namespace infodim {

struct Tally {
  size_t done = 0, failed = 0;
};

class Master {
 public:
  struct Setup {
    std::vector<int> workers;  ///< Their ranks.
    std::function<void(int worker, Order order)> send;
    const StoreLock& lock;
    RowWriter* writer;  ///< Null where the workers write.
    std::optional<double> seconds_allowed;
  };

  Master(const std::vector<PendingTask>& tasks, Setup setup);

  void receive(int worker, Report report);

  /// Call often: it writes rows, watches the time and the signals, and shows progress.
  void attend();

  bool has_workers() const { return !present_.empty(); }
  Tally tally() const { return tally_; }

 private:
  void welcome(int worker, const WorkerProfile& profile);
  Order next_order(const WorkerProfile& profile);

  Setup setup_;
  Scheduler scheduler_;
  Progress progress_;
  Stopwatch running_;
  std::set<int> present_, welcomed_;
  std::set<int> waiting_;  ///< Out of work, but kept until the last task ends, so that a signal to them still counts.
  std::map<std::string, int> worker_on_gpu_;
  std::unordered_map<size_t, double> planned_seconds_;  ///< Of the rows that are out with workers.
  std::vector<EndedRow> unwritten_;
  bool stop_announced_ = false;
  Tally tally_;
};

}  // namespace infodim
