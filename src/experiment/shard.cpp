#include "experiment/shard.hpp"

#include <queue>

namespace infodim {

void keep_shard(Plan& plan, Shard shard) {
  if (shard.count == 1) return;
  std::vector<const Task*> order(plan.tasks.size());
  std::ranges::transform(plan.tasks, order.begin(), [](const Task& task) { return &task; });
  std::ranges::stable_sort(order, std::greater(), [](const Task* task) { return task->point->seconds; });

  using Load = std::tuple<double, size_t, int>;  // Seconds, tasks and index.
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (int index = 1; index <= shard.count; ++index) lightest.emplace(0, 0, index);
  std::vector<bool> is_own(order.size());
  for (const Task* task : order) {
    const auto [seconds, tasks, index] = lightest.top();
    lightest.pop();
    lightest.emplace(seconds + task->point->seconds, tasks + 1, index);
    is_own[task - plan.tasks.data()] = index == shard.index;
  }
  std::erase_if(plan.tasks, [&](const Task& task) { return !is_own[&task - plan.tasks.data()]; });
}

}  // namespace infodim
