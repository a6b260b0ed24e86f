#include "campaign/forecast.hpp"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>
#include <numbers>
#include <numeric>
#include <ranges>
#include <thread>

#include "base/interrupt.hpp"
#include "campaign/scheduler.hpp"
#include "experiment/method.hpp"
#include "experiment/pilot.hpp"

namespace infodim {
namespace {

constexpr size_t fewest_picks = 4, most_picks = 50;

// What a run takes and a preview does not, as benchmarks/forecast.py measures it.
constexpr double seconds_to_deal = 5e-5, bytes_to_deal = 110, program_bytes = 30e6, mpi_bytes = 12e6;

/// A line of /proc/self/status.
double resident_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != field;) {
  }
  double kib = 0;
  status >> kib;
  return 1024 * kib;
}

/// The task, and those that would share its samples on one thread.
std::vector<Values> group_of(const Task& task, const std::vector<PendingTask>& tasks, int threads) {
  std::vector<Values> group = {task.values()};
  for (const PendingTask& other : tasks) {
    if (!task.point->shares_samples || group.size() == most_sharing(tasks.size(), threads)) break;
    if (other.task.id() != task.id() && other.task.seed == task.seed && other.task.point->shape == task.point->shape) {
      group.push_back(other.task.values());
    }
  }
  return group;
}

double bytes_of(const std::vector<Values>& group) {
  double own = 0, shared = 0;
  for (const Values& task : group) {
    const Needs needs = method_of(task).needs(task);
    own += needs.bytes - needs.shared_bytes;
    shared = needs.shared_bytes;
  }
  return own + shared;
}

struct Pilot {
  /// The measured over the reckoned time, of tasks picked in proportion to the latter: so their mean corrects its sum.
  std::vector<double> ratios;
  double reckoned_bytes = 0;  ///< The most, of a task or a group.
};

Pilot run_pilot(const std::vector<PendingTask>& tasks, double reckoned, int threads, double seconds) {
  const auto spent = [start = std::clock()] { return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC; };
  const std::jthread deadline([&](const std::stop_token& ended) {
    while (!ended.stop_requested() && spent() < 3 * seconds) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (!ended.stop_requested()) request_interrupt();
  });
  Pilot pilot;
  auto& [ratios, reckoned_bytes] = pilot;
  for (size_t pick = 0; pick < std::clamp(tasks.size(), fewest_picks, most_picks); ++pick) {
    if (interrupt_requested() || (pick >= std::min(fewest_picks, tasks.size()) && spent() > seconds)) break;
    // Golden steps spread the picks evenly, however many there come to be.
    double before = reckoned * std::fmod(0.5 + pick * std::numbers::phi, 1);
    const Task& task = std::find_if(tasks.begin(), tasks.end() - 1, [&](const PendingTask& pending) {
                         return (before -= pending.task.point->seconds) < 0;
                       })->task;
    if (task.point->bytes > node_memory_bytes() / 4) continue;
    try {
      const std::vector<Values> group = group_of(task, tasks, threads);
      reckoned_bytes = std::max(reckoned_bytes, bytes_of(group));
      ratios.push_back(pilot_seconds(group, seconds / fewest_picks) / task.point->seconds);
    } catch (const std::exception&) {
      continue;  // A run will say why.
    }
  }
  if (ratios.size() > fewest_picks) ratios.erase(ratios.begin());  // It paid for loading libraries and files.
  return pilot;
}

}  // namespace

Forecast forecast(const Preview& preview, int threads, double pilot_seconds) {
  const std::vector<PendingTask>& tasks = preview.to_run;
  const auto count = static_cast<double>(tasks.size());
  const double block_bytes = preview.layout.bytes() * std::min(2.0 * block_rows / (preview.layout.rows + 1.0), 1.0);
  const double running_bytes = mpi_bytes + block_bytes + resident_bytes("VmRSS:") + bytes_to_deal * count;
  Forecast found{.master_bytes = std::max(mpi_bytes + block_bytes + resident_bytes("VmHWM:"), running_bytes)};

  for (const PendingTask& pending : tasks) found.core_seconds += pending.task.point->seconds;
  std::vector<PendingTask> largest(std::min<size_t>(threads, tasks.size()));
  const auto bytes = [](const PendingTask& pending) { return pending.task.point->bytes; };
  std::ranges::partial_sort_copy(tasks, largest, std::greater(), bytes, bytes);
  double all_threads_bytes = 0;
  for (const PendingTask& pending : largest) all_threads_bytes += bytes_of(group_of(pending.task, tasks, threads));

  malloc_trim(0);
  const double before = resident_bytes("VmRSS:");
  std::ofstream("/proc/self/clear_refs") << 5;  // Forgets the peak so far.
  const bool tries = pilot_seconds > 0 && found.core_seconds > 0;
  const auto [ratios, reckoned_bytes] = tries ? run_pilot(tasks, found.core_seconds, threads, pilot_seconds) : Pilot();
  found.tasks_tried = static_cast<int>(std::min(ratios.size(), tasks.size()));
  if (!ratios.empty()) found.core_seconds *= std::reduce(ratios.begin(), ratios.end()) / ratios.size();
  found.core_seconds += seconds_to_deal * count;

  malloc_trim(0);
  const double after = resident_bytes("VmRSS:");
  const double kept_bytes = std::max(after - before, 0.0);  // Libraries, and files that were read.
  const double unreckoned_bytes = tries ? std::max(resident_bytes("VmHWM:") - after - reckoned_bytes, 0.0) : 0;
  found.task_bytes = (largest.empty() ? 0 : bytes(largest[0])) + unreckoned_bytes;
  const double work_bytes = kept_bytes + all_threads_bytes + unreckoned_bytes * std::min<double>(threads, count);
  found.worker_bytes = program_bytes + work_bytes;
  found.alone_bytes = std::max(found.master_bytes, running_bytes + work_bytes);
  return found;
}

}  // namespace infodim
