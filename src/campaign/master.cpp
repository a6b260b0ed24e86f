#include "campaign/master.hpp"

#include <fmt/format.h>

#include <utility>

namespace infodim {
namespace {

double planned_seconds(const std::vector<PendingTask>& tasks) {
  double seconds = 0;
  for (const PendingTask& pending : tasks) seconds += pending.task.point->needs.seconds;
  return seconds;
}

}  // namespace

Master::Master(const std::vector<PendingTask>& tasks, Setup setup)
    : setup_(std::move(setup)),
      scheduler_(tasks, static_cast<int>(setup_.workers.size())),
      progress_(tasks.size(), planned_seconds(tasks)),
      present_(setup_.workers.begin(), setup_.workers.end()) {}

void Master::receive(int worker, Report report) {
  if (welcomed_.insert(worker).second) welcome(worker, report.profile);
  request_stop(report.stop);
  for (EndedRow& ended : report.ended) {
    ++(ended.status == Status::done ? tally_.done : tally_.failed);
    progress_.add(planned_seconds_.extract(ended.row).mapped(), ended.status == Status::failed);
    if (setup_.writer) unwritten_.push_back(std::move(ended));
  }
  if (report.leaving) {
    present_.erase(worker);
    waiting_.erase(worker);
    setup_.send(worker, {Order::Kind::farewell});
  } else if (report.wants_work && stop_cause() == StopCause::none) {
    Order order = next_order(report.profile);
    order.jobs.empty() ? void(waiting_.insert(worker)) : setup_.send(worker, std::move(order));
  }
  if (!planned_seconds_.empty()) return;
  for (const int idle : std::exchange(waiting_, {})) setup_.send(idle, {Order::Kind::no_more_work});
}

void Master::attend() {
  if (setup_.writer) setup_.writer->write(std::exchange(unwritten_, {}));
  if (setup_.seconds_allowed && running_.seconds() >= *setup_.seconds_allowed) request_stop(StopCause::time_limit);
  if (stop_cause() != StopCause::none && !std::exchange(stop_announced_, true)) {
    for (const int worker : present_) setup_.send(worker, {Order::Kind::stop});
  }
  if (progress_.show()) setup_.lock.publish(progress_.seconds_left().value_or(-1));
}

void Master::welcome(int worker, const WorkerProfile& profile) {
  std::string line = fmt::format("Rank {} on {}: {}, ", worker, profile.host, profile.device);
  if (profile.gpu_uuid.empty()) {
    line += fmt::format("{} thread{}", profile.threads, profile.threads == 1 ? "" : "s");
  } else {
    const int first = worker_on_gpu_.emplace(profile.gpu_uuid, worker).first->second;
    line += profile.gpu_uuid + (first == worker ? "" : fmt::format(", shared with rank {}", first));
  }
  progress_.say(line);
}

Order Master::next_order(const WorkerProfile& profile) {
  Order order;
  for (const auto& [row, task] : scheduler_.next_group(profile.threads, !profile.gpu_uuid.empty())) {
    order.jobs.push_back({row, task.values()});
    planned_seconds_[row] = task.point->needs.seconds;
  }
  return order;
}

}  // namespace infodim
