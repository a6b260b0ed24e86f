// Why a campaign stops early (signals, the end of its time, what it has lost), and what it then asks of Slurm.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <thread>

namespace infodim {

/// A later cause overrides an earlier one, so that a job cancelled after its warning stays cancelled.
enum class StopCause { none, no_workers, lock_lost, time_limit, warning, cancelled, store_lost };

/// From now on SIGUSR1 is a warning, and SIGTERM and SIGINT cancel. A second Ctrl-C kills.
void catch_stop_signals();

/// Also interrupts this process's computations.
void request_stop(StopCause cause);
StopCause stop_cause();

/// "the time limit", to follow "Stopped by".
std::string describe(StopCause cause);

/// Time spent waiting, by a process that looks often. It leaves out the process's own pauses, as in a suspended job.
class Waiting {
 public:
  double seconds();

 private:
  std::chrono::steady_clock::time_point looked_ = std::chrono::steady_clock::now();
  double seconds_ = 0;
};

/// On a thread of its own: requests a stop at the time limit, and calls `overdue` if the process is still there
/// `grace` seconds after any such request, or after expect_end(). So no hang in MPI or in a file system outlasts a
/// stop.
class Watchdog {
 public:
  Watchdog(std::optional<double> seconds_allowed, double grace, const std::function<void()>& overdue);
  void expect_end() { ending_ = true; }

 private:
  std::atomic<bool> ending_ = false;
  std::jthread thread_;
};

/// From now until it is time to stop, a little before the job's end. Empty outside Slurm, or if the job has no limit.
std::optional<double> slurm_seconds_left();

/// Puts the job back in the queue unless it was cancelled or has lost its store, and says what it did.
void requeue_if_due(StopCause cause, bool made_progress);

}  // namespace infodim
