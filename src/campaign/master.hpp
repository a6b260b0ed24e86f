// The master's side of a campaign: it deals out the tasks, and answers reports with orders, whether they come by MPI or
// from its own process.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "campaign/books.hpp"
#include "campaign/progress.hpp"
#include "campaign/worker.hpp"

namespace infodim {

/// How many tasks that share their samples go to one thread, in a campaign of so many tasks and threads.
size_t most_sharing(size_t tasks, int threads);

/// Deals in groups of one shape, costliest first.
class Scheduler {
 public:
  Scheduler(const std::vector<PendingTask>& tasks, int workers);

  /// About a minute's work for such a worker, and less towards the end, so that all workers finish together. Or, for a
  /// CPU, a few tasks that share their samples. Empty when nothing is left.
  std::span<const PendingTask> next_group(int threads, bool on_gpu);

  /// A task that was dealt and not done. It comes next.
  void take_back(const PendingTask& pending);

  /// As planned, of the tasks that are still to be dealt.
  double seconds_left() const { return seconds_left_; }

 private:
  std::vector<PendingTask> tasks_;
  size_t next_ = 0;
  int workers_;
  double seconds_left_ = 0;
};

class Master {
 public:
  struct Setup {
    std::vector<int> workers;  ///< Their ranks.
    std::function<void(int worker, Order order)> send;
    const StoreLock& lock;
    RowWriter& store;
    bool writes;            ///< Whether the workers leave that to it.
    double worker_timeout;  ///< Seconds of silence, after which a worker's tasks go to others.
  };

  Master(const std::vector<PendingTask>& tasks, Setup setup);

  void receive(int rank, Report report);

  /// Call often: it writes rows, watches the workers and the store, passes on a stop, and shows progress.
  void attend();

  bool has_workers() const { return workers_.size() > silent_; }
  /// Whether some never left, so that nothing collective can be done any more.
  bool has_silent_workers() const { return silent_ > 0; }

 private:
  struct Worker {
    WorkerProfile profile;
    std::map<size_t, PendingTask> tasks;  ///< By row.
    Waiting silence;
    bool dismissed = false;
  };

  void welcome(int rank, const WorkerProfile& profile);
  void take_back(int rank, const std::string& why);
  void deal();
  void watch_workers();

  Setup setup_;
  Scheduler scheduler_;
  Progress progress_;
  std::map<int, Worker> workers_;  ///< By rank, until they leave.
  std::set<int> waiting_;          ///< Out of work, but kept until the last task ends, since another may fall silent.
  size_t silent_ = 0, unfinished_;
  std::map<std::string, int> worker_on_gpu_;
  std::vector<EndedRow> unwritten_;
  std::optional<Waiting> since_stop_;
};

}  // namespace infodim
