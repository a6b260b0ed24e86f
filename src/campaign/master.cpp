#include "campaign/master.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace infodim {
namespace {

constexpr double group_seconds = 60, seconds_to_stop = 10;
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

Master::Master(const std::vector<PendingTask>& tasks, Setup setup)
    : setup_(std::move(setup)),
      scheduler_(tasks, static_cast<int>(setup_.workers.size())),
      progress_(tasks.size(), scheduler_.seconds_left()),
      unfinished_(tasks.size()) {
  for (const int rank : setup_.workers) workers_[rank] = {};
}

void Master::receive(int rank, Report report) {
  Worker& worker = workers_.at(rank);
  if (worker.profile.host.empty()) welcome(rank, worker.profile = report.profile);
  worker.silence = {};
  request_stop(report.stop);
  for (EndedRow& ended : report.ended) {
    const auto own = worker.tasks.extract(ended.row);
    if (!own) continue;
    --unfinished_;
    progress_.add(own.mapped().task.point->seconds, ended.status == Status::failed);
    if (setup_.writes) unwritten_.push_back(std::move(ended));
  }
  if (report.leaving) {
    take_back(rank, report.fault.empty() ? "" : "retires, since " + report.fault);
    silent_ -= worker.dismissed ? 1 : 0;
    workers_.erase(rank);
    setup_.send(rank, {Order::Kind::farewell});
  } else if (!worker.dismissed) {
    if (report.heartbeat >= 0) setup_.send(rank, {Order::Kind::heard, {}, report.heartbeat});
    if (report.wants_work) waiting_.insert(rank);
  }
  deal();
}

void Master::deal() {
  while (!waiting_.empty() && stop_cause() == StopCause::none) {
    Worker& worker = workers_.at(*waiting_.begin());
    Order order{unfinished_ > 0 ? Order::Kind::work : Order::Kind::no_more_work};
    for (const PendingTask& pending : scheduler_.next_group(worker.profile.threads, !worker.profile.gpu_uuid.empty())) {
      order.jobs.push_back({pending.row, std::string(pending.task.id()), pending.task.values(), pending.crashes});
      worker.tasks.emplace(pending.row, pending);
    }
    if (order.jobs.empty() && unfinished_ > 0) return;
    setup_.send(waiting_.extract(waiting_.begin()).value(), std::move(order));
  }
}

void Master::take_back(int rank, const std::string& why) {
  Worker& worker = workers_.at(rank);
  if (!why.empty()) {
    progress_.say(fmt::format("Warning: rank {} on {} {}. It leaves {} tasks undone.", rank,
                              worker.profile.host.empty() ? "a host that never reported" : worker.profile.host, why,
                              worker.tasks.size()));
  }
  for (const auto& [row, pending] : std::exchange(worker.tasks, {})) scheduler_.take_back(pending);
  waiting_.erase(rank);
}

void Master::watch_workers() {
  const bool is_late = since_stop_ && since_stop_->seconds() > seconds_to_stop;
  for (auto& [rank, worker] : workers_) {
    if (worker.dismissed || (worker.silence.seconds() < setup_.worker_timeout && !is_late)) continue;
    take_back(rank, is_late ? "does not stop" : fmt::format("has been silent for {} s", setup_.worker_timeout));
    worker.dismissed = true;
    ++silent_;
    setup_.send(rank, {Order::Kind::dismissed});
  }
  deal();
}

void Master::attend() {
  if (setup_.writes) setup_.store.write(std::exchange(unwritten_, {}));
  if (stop_cause() != StopCause::none && !since_stop_) {
    since_stop_.emplace();
    for (const auto& [rank, worker] : workers_) setup_.send(rank, {Order::Kind::stop});
  }
  if (!progress_.show()) return;
  setup_.lock.publish(progress_.seconds_left().value_or(-1));
  if (!setup_.lock.is_in_place()) request_stop(StopCause::lock_lost);
  if (!setup_.store.is_in_place()) request_stop(StopCause::store_lost);
  watch_workers();
}

void Master::welcome(int rank, const WorkerProfile& profile) {
  std::string line = fmt::format("Rank {} on {}: {}, ", rank, profile.host, profile.device);
  if (profile.gpu_uuid.empty()) {
    line += fmt::format("{} thread{}", profile.threads, profile.threads == 1 ? "" : "s");
  } else {
    const int first = worker_on_gpu_.emplace(profile.gpu_uuid, rank).first->second;
    line += profile.gpu_uuid + (first == rank ? "" : fmt::format(", shared with rank {}", first));
  }
  progress_.say(line);
}

}  // namespace infodim
