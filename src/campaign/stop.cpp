#include "campaign/stop.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "base/clock.hpp"
#include "base/device.hpp"
#include "base/interrupt.hpp"
#include "base/process.hpp"
#include "base/value.hpp"

namespace infodim {
namespace {

std::atomic<StopCause> cause_so_far = StopCause::none;

constexpr int most_restarts_without_progress = 3;

/// Empty outside Slurm. The last element of an array has the array's own number, which would name all of them.
std::string own_job() {
  const char *job = std::getenv("SLURM_JOB_ID"), *array = std::getenv("SLURM_ARRAY_JOB_ID"),
             *element = std::getenv("SLURM_ARRAY_TASK_ID");
  return array && element ? fmt::format("{}_{}", array, element) : job ? job : "";
}

/// One field of this job's line in squeue, with times as Unix seconds.
std::string job_field(const std::string& job, const char* field) {
  const Finished answer =
      run_program({"env", "SLURM_TIME_FORMAT=%s", "squeue", "--noheader", "--jobs", job, "--Format", field});
  return answer.output.substr(0, answer.output.find_first_of(" \n"));
}

/// squeue shows the last two in place of RUNNING, for a moment.
bool is_running(const std::string& state) { return state == "RUNNING" || state == "SIGNALING" || state == "RESIZING"; }

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { request_stop(signal == SIGUSR1 ? StopCause::warning : StopCause::cancelled); };
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    action.sa_flags = SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0);
    sigaction(signal, &action, nullptr);
  }
}

void request_stop(StopCause cause) {
  for (StopCause seen = cause_so_far; seen < cause && !cause_so_far.compare_exchange_weak(seen, cause);) {
  }
  if (cause != StopCause::none) request_interrupt();
}

StopCause stop_cause() { return cause_so_far; }

std::string describe(StopCause cause) {
  constexpr std::array names = {
      "nothing",  "the loss of its workers", "the removal of the store's lock", "the time limit", "the warning signal",
      "a signal", "the loss of its store"};
  return names.at(static_cast<size_t>(cause));
}

double Waiting::seconds() {
  const auto before = std::exchange(looked_, std::chrono::steady_clock::now());
  return seconds_ += std::min(std::chrono::duration<double>(looked_ - before).count(), 1.0);
}

Watchdog::Watchdog(std::optional<double> seconds_allowed, double grace, const std::function<void()>& overdue)
    : thread_([=, this](const std::stop_token& ended) {
        const Stopwatch running;
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any sleep;
        for (Waiting since_stop; !ended.stop_requested();) {
          if (seconds_allowed && running.seconds() >= *seconds_allowed) request_stop(StopCause::time_limit);
          if (stop_cause() == StopCause::none && !ending_) since_stop = {};
          if (since_stop.seconds() > grace) return overdue();
          sleep.wait_for(lock, ended, std::chrono::milliseconds(100), [] { return false; });
        }
      }) {}

std::optional<double> slurm_seconds_left() {
  const std::string job = own_job();
  if (job.empty()) return std::nullopt;
  double end = environment_number("SLURM_JOB_END_TIME");  // Slurm sets it from version 23.02 on.
  if (end == 0) end = parse_number(job_field(job, "EndTime")).value_or(0);
  const double left = end - static_cast<double>(std::time(nullptr));
  if (left <= 0) return std::nullopt;
  return left - std::min(30.0, left / 4);
}

void requeue_if_due(StopCause cause, bool made_progress) {
  const std::string job = own_job();
  if (job.empty() || cause == StopCause::none || cause == StopCause::store_lost) return;
  // Up to Slurm 23.11, pre-emption with a grace time sends SIGTERM, and a job that then exits is not requeued.
  const bool is_preempted = parse_number(job_field(job, "PreemptTime")).value_or(0) > 0;
  if (cause == StopCause::cancelled && !is_preempted) return;
  if (!made_progress && !is_preempted && environment_number("SLURM_RESTART_COUNT") >= most_restarts_without_progress) {
    fmt::print(stderr, "Job {} is not requeued: no task finished within its time. Submit it with a longer --time.\n",
               job);
    return;
  }
  // scontrol would revive even a cancelled job, whose signal may still be on its way here.
  if (const std::string state = job_field(job, "State"); !state.empty() && !is_running(state)) {
    fmt::print(stderr, "Job {} is not requeued: it is {}.\n", job, state);
    return;
  }
  fmt::print(stderr, "Requeueing job {}.\n", job);
  std::fflush(stdout);
  if (run_program({"scontrol", "requeue", job}).status != 0) {
    fmt::print(stderr, "Job {} could not be requeued. Submit it again to resume.\n", job);
  }
}

}  // namespace infodim
