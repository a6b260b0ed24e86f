// Forecasts a campaign's time and memory.
#include <malloc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <fstream>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "campaign/campaign.hpp"
#include "campaign/master.hpp"
#include "estimators/neural/settings.hpp"
#include "experiment/method.hpp"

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

double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// Tasks that share their samples on one thread, or a task alone.
using Group = std::vector<Values>;

Group group_of(const Task& task, const std::vector<PendingTask>& tasks, int threads) {
  Group group = {task.values()};
  for (const PendingTask& other : tasks) {
    if (!task.point->shares_samples || group.size() == most_sharing(tasks.size(), threads)) break;
    if (other.task.id() != task.id() && other.task.seed == task.seed && other.task.point->shape == task.point->shape)
      group.push_back(other.task.values());
  }
  return group;
}

/// Its seconds and its bytes, as reckoned from the sizes.
Needs needs_of(const Group& group) {
  Needs all;
  for (const Values& task : group) {
    const Needs own = method_of(task).needs(task);
    all.seconds += own.seconds;
    all.bytes += own.bytes - (all.bytes > 0 ? own.shared_bytes : 0);
  }
  return all;
}

double seconds_to_run(const Group& group) {
  const Method& method = method_of(group[0]);
  const double start = processor_seconds();
  method.run_together ? method.run_together(group, {}, [](auto&&...) {}) : void(method.run(group[0], {}));
  return processor_seconds() - start;
}

/// The settings that a task's cost grows with, of which it may have any.
constexpr std::array lengths = {"N", "epochs", "steps"};

Group with_length(Group group, const char* length, const Value& value) {
  for (Values& task : group) task[length] = value;
  return group;
}

/// The same group, if it has no such length above `least`, or cannot do with less.
Group shortened(const Group& group, const char* length, double factor, double least) try {
  double value = group[0].contains(length) ? number(group[0], length) : 0;
  if (value == auto_value) value = Training().epochs;
  if (value <= least) return group;
  Group shorter = with_length(group, length, std::ceil(value / factor));
  needs_of(shorter);  // It throws if that is too few.
  return shorter;
} catch (const BadSetting&) {
  return group;
}

/// Halves the lengths in turn, until the group is reckoned to fit the budget or can get no shorter.
Group fitted(Group group, double budget) {
  for (Group before; group != before;) {
    before = group;
    for (const char* length : lengths) {
      if (needs_of(group).seconds > budget) group = shortened(group, length, 2, 4);
    }
  }
  return group;
}

/// The group's time, found in about `budget` seconds as Needs counts them. A long group has a shorter stand-in, whose
/// lengths are then restored one by one. Each adds its reckoned cost at a rate that is measured for that length alone,
/// since the shares of sampling, of training and of what no shortening removes may be reckoned far off.
double piloted_seconds(const Group& group, double budget) {
  const Group shortest = fitted(group, 0);
  const double fixed = needs_of(shortest).seconds;
  if (fixed > 4 * budget) throw std::range_error("the task is too long for a pilot");
  const Group stand_in = fitted(group, fixed + std::clamp(fixed, budget, 2 * budget));
  if (stand_in != group) seconds_to_run({shortest[0]});  // It may have to load a library or a file.
  const double seconds = seconds_to_run(stand_in), cost = needs_of(stand_in).seconds;
  double total = seconds, cost_so_far = cost;
  for (Group restored = stand_in; const char* length : lengths) {
    if (group[0].contains(length)) restored = with_length(restored, length, group[0].at(length));
    const double added = needs_of(restored).seconds - cost_so_far;
    if (added <= 0) continue;
    const Group shorter = shortened(stand_in, length, 4, 1);
    const double saved = cost - needs_of(shorter).seconds, mean_rate = seconds / cost;
    total += added * (saved > 0 ? std::max((seconds - seconds_to_run(shorter)) / saved, mean_rate / 10) : mean_rate);
    cost_so_far += added;
  }
  return total;
}

struct Pilot {
  /// The measured over the reckoned time, of tasks picked in proportion to the latter: so their mean corrects its sum.
  std::vector<double> ratios;
  double reckoned_bytes = 0;  ///< The most, of a task or a group.
};

Pilot run_pilot(const std::vector<PendingTask>& tasks, double reckoned, int threads, double seconds) {
  const auto spent = [start = processor_seconds()] { return processor_seconds() - start; };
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
      const Group group = group_of(task, tasks, threads);
      const Needs needs = needs_of(group);
      reckoned_bytes = std::max(reckoned_bytes, needs.bytes);
      ratios.push_back(piloted_seconds(group, seconds / fewest_picks) / needs.seconds);
    } catch (const std::exception&) {
      continue;  // A run will say why.
    }
  }
  if (ratios.size() > fewest_picks) ratios.erase(ratios.begin());  // It paid for loading libraries and files.
  return pilot;
}

}  // namespace

Forecast forecast(const Books& preview, int threads, double pilot_seconds) {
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
  for (const PendingTask& pending : largest)
    all_threads_bytes += needs_of(group_of(pending.task, tasks, threads)).bytes;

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
