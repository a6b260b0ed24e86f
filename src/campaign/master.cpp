#include "campaign/master.hpp"

#include <fmt/format.h>

#include <utility>

namespace infodim {
namespace {

constexpr double seconds_to_stop = 10;

double planned_seconds(const std::vector<PendingTask>& tasks) {
  double seconds = 0;
  for (const PendingTask& pending : tasks) seconds += pending.task.point->seconds;
  return seconds;
}

}  // namespace

Master::Master(const std::vector<PendingTask>& tasks, Setup setup)
    : setup_(std::move(setup)),
      scheduler_(tasks, static_cast<int>(setup_.workers.size())),
      progress_(tasks.size(), planned_seconds(tasks)),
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
