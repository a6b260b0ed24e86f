#include "campaign/scheduler.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

namespace infodim {
namespace {

constexpr double group_seconds = 60;
constexpr double cores_per_gpu = 500;  // A guess, which only sizes the groups.
constexpr size_t largest_group = 1000;

double cost(const PendingTask& pending) { return pending.task.point->seconds; }

bool shares_samples(const PendingTask& pending) { return pending.task.point->shares_samples; }

}  // namespace

// They end together, so a kill loses them all.
size_t most_sharing(size_t tasks, int threads) { return std::min<size_t>(1 + (tasks - 1) / threads, 8); }

Scheduler::Scheduler(const std::vector<PendingTask>& tasks, int workers) : workers_(workers) {
  struct ShapeRank {
    double costliest = 0;
    size_t first_seen = 0;
  };
  std::unordered_map<size_t, ShapeRank> shapes;
  for (const PendingTask& pending : tasks) {
    ShapeRank& shape = shapes.try_emplace(pending.task.point->shape, ShapeRank{0, shapes.size()}).first->second;
    shape.costliest = std::max(shape.costliest, cost(pending));
    seconds_left_ += cost(pending);
  }
  std::vector<std::tuple<double, size_t, double, size_t>> order;
  order.reserve(tasks.size());
  for (const PendingTask& pending : tasks) {
    const ShapeRank& shape = shapes.at(pending.task.point->shape);
    order.emplace_back(-shape.costliest, shape.first_seen, shares_samples(pending) ? pending.task.seed : -cost(pending),
                       order.size());
  }
  std::ranges::sort(order);
  tasks_.reserve(tasks.size());
  for (const auto& entry : order) tasks_.push_back(tasks[std::get<3>(entry)]);
}

void Scheduler::take_back(const PendingTask& pending) {
  tasks_.at(--next_) = pending;
  seconds_left_ += cost(pending);
}

std::span<const PendingTask> Scheduler::next_group(int threads, bool on_gpu) {
  // A GPU is wasted on a small group, so its groups shrink later.
  const double budget = on_gpu ? std::min(group_seconds * cores_per_gpu, seconds_left_ / workers_)
                               : std::min(group_seconds * threads, seconds_left_ / (2 * workers_));
  const size_t first = next_;
  double taken = 0;
  const auto has_room = [&] {
    if (on_gpu || !shares_samples(tasks_[first])) return taken + cost(tasks_[next_]) <= budget * (1 + 1e-9);
    const size_t share = most_sharing(tasks_.size(), workers_ * threads);
    return tasks_[next_].task.seed == tasks_[first].task.seed && next_ - first < share;
  };
  while (next_ < tasks_.size() && next_ - first < largest_group &&
         tasks_[next_].task.point->shape == tasks_[first].task.point->shape && (next_ == first || has_room())) {
    taken += cost(tasks_[next_++]);
  }
  seconds_left_ -= taken;
  return std::span(tasks_).subspan(first, next_ - first);
}

}  // namespace infodim
