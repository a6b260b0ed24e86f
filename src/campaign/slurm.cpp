#include "campaign/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "base/device.hpp"
#include "base/process.hpp"
#include "base/value.hpp"

namespace infodim {
namespace {

constexpr int most_restarts_without_progress = 3;

/// One field of this job's line in squeue, with times as Unix seconds.
std::string job_field(const char* job, const char* field) {
  const Finished answer =
      run_program({"env", "SLURM_TIME_FORMAT=%s", "squeue", "--noheader", "--jobs", job, "--format", field});
  return answer.output.substr(0, answer.output.find('\n'));
}

/// squeue shows the last two in place of RUNNING, for a moment.
bool is_running(const std::string& state) { return state == "RUNNING" || state == "SIGNALING" || state == "RESIZING"; }

}  // namespace

std::optional<double> slurm_seconds_left() {
  const char* job = std::getenv("SLURM_JOB_ID");
  if (!job) return std::nullopt;
  double end = environment_number("SLURM_JOB_END_TIME");  // Slurm sets it from version 23.02 on.
  if (end == 0) end = parse_number(job_field(job, "%e")).value_or(0);
  const double left = end - static_cast<double>(std::time(nullptr));
  if (left <= 0) return std::nullopt;
  return left - std::min(30.0, left / 4);
}

void requeue_if_due(StopCause cause, bool made_progress) {
  const char* job = std::getenv("SLURM_JOB_ID");
  if (!job || (cause != StopCause::time_limit && cause != StopCause::warning)) return;
  if (!made_progress && environment_number("SLURM_RESTART_COUNT") >= most_restarts_without_progress) {
    fmt::print(stderr, "Job {} is not requeued: no task finished within its time. Submit it with a longer --time.\n",
               job);
    return;
  }
  // scontrol would revive even a cancelled job, whose signal may still be on its way here.
  if (const std::string state = job_field(job, "%T"); !state.empty() && !is_running(state)) {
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
