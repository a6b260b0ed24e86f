#include "experiment/pilot.hpp"

#include <cmath>
#include <ctime>

#include "base/error.hpp"
#include "data/source.hpp"
#include "experiment/method.hpp"

namespace infodim {
namespace {

/// Halves the setting until the cost fits the budget, or the setting can go no lower.
Values lowered(Values task, const Scalable& scalable, double budget) {
  double cost = scalable.cost(task);
  while (cost > budget && task.contains(scalable.setting) && number(task, scalable.setting) > 1) {
    Values half = task;
    half[scalable.setting] = std::ceil(number(task, scalable.setting) / 2);
    try {
      cost = scalable.cost(half);
    } catch (const BadSetting&) {
      break;
    }
    task = std::move(half);
  }
  return task;
}

/// Of the fresh samples that a task trains on.
double drawing_seconds(const Values& task) {
  const auto batch = static_cast<int>(number(task, "batch"));
  Stream stream;
  const double start = processor_seconds([&] { stream = source_of(task).stream(task); });
  stream.refill(stream.data, batch);
  return start + number(task, "steps") * processor_seconds([&] { stream.refill(stream.data, 8 * batch); }) / 8;
}

}  // namespace

double processor_seconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double extrapolated_seconds(const Values& task, const Scalable& scalable, double budget) {
  // The part of the cost that no lowering removes is timed apart, since its reckoned share may be far off.
  const double fixed = scalable.cost(lowered(task, scalable, 0));
  if (fixed > 4 * budget) throw std::range_error("the task is too long for a pilot");
  const auto seconds = [&](const Values& smaller) { return processor_seconds([&] { scalable.work(smaller); }); };
  const Values large = lowered(task, scalable, fixed + std::clamp(fixed, budget, 2 * budget));
  if (large == task) return seconds(task);
  const double large_cost = scalable.cost(large);
  const Values small = lowered(large, scalable, fixed + (large_cost - fixed) / 4);
  seconds(small);  // It may have to load a library or a file.
  const double large_seconds = seconds(large), mean_rate = large_seconds / large_cost;
  const double rate =
      small == large ? mean_rate : (large_seconds - seconds(small)) / (large_cost - scalable.cost(small));
  return large_seconds + std::max(rate, mean_rate / 10) * (scalable.cost(task) - large_cost);
}

double pilot_seconds(std::span<const Values> tasks, double budget) {
  const Method& method = method_of(tasks[0]);
  const auto count = static_cast<double>(tasks.size());
  const bool is_fresh = !method.needs(tasks[0]).shared_samples.empty();
  if (method.pilot && (is_fresh || method.needs(tasks[0]).seconds > budget)) {
    double seconds = is_fresh ? drawing_seconds(tasks[0]) : 0;
    for (const Values& task : tasks) seconds += method.pilot(task, budget / count);
    return seconds / count;
  }
  const std::string setting = is_fresh ? "steps" : "N";
  const auto cost = [&](const Values& task) { return count * method.needs(task).seconds; };
  const auto work = [&](const Values& first) {
    if (!method.run_together) return void(method.run(first, {}));
    std::vector<Values> group(tasks.begin(), tasks.end());
    for (Values& task : group) {
      if (first.contains(setting)) task[setting] = first.at(setting);
    }
    method.run_together(group, {}, [](auto&&...) {});
  };
  return extrapolated_seconds(tasks[0], {setting, cost, work}, budget) / count;
}

}  // namespace infodim
