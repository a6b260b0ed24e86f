#include "experiment/runner.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/clock.hpp"
#include "base/interrupt.hpp"
#include "data/source.hpp"

namespace infodim {
namespace {

std::string reason_of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    return "out of memory; lower N, L or the network's size, or use a larger machine";
  } catch (const std::exception& error) {
    return *error.what() == '\0' ? "an error without a message" : error.what();
  }
}

}  // namespace

Runner::Runner(const Resources& resources) : resources_(resources) {
  for (int i = 0; i < resources.threads; ++i) threads_.emplace_back([this] { work(); });
}

Runner::~Runner() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  if (running_ > 0) request_interrupt();  // Only an error ends a runner in mid-task.
  work_arrived_.notify_all();
}

void Runner::add(std::vector<Job> group) {
  const Method& method = method_of(group.front().task);
  const Needs needs = method.needs(group.front().task);
  const bool shares_samples = !needs.shared_samples.empty();
  const std::scoped_lock lock(mutex_);
  if ((resources_.device.gpu || shares_samples) && method.run_together) {
    const double bytes = needs.bytes * group.size();
    queue_.push_back({std::move(group), bytes, true, shares_samples});
  } else {
    for (Job& job : group) queue_.push_back({{std::move(job)}, needs.bytes});
  }
  work_arrived_.notify_all();
}

Runner::State Runner::wait(std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  work_ran_out_.wait_for(lock, longest, [&] { return std::exchange(ran_out_, false); });
  if (fault_) std::rethrow_exception(fault_);
  if (interrupt_requested()) queue_.clear();
  return {std::exchange(outcomes_, {}), queue_.empty() && running_ < resources_.threads,
          queue_.empty() && running_ == 0};
}

bool Runner::can_start() const {
  if (queue_.empty() || running_ >= resources_.threads) return false;
  return running_ == 0 || bytes_in_use_ + queue_.front().bytes <= resources_.memory_bytes;
}

void Runner::work() {
  std::unique_lock lock(mutex_);
  while (work_arrived_.wait(lock, [&] { return closing_ || can_start(); }), !closing_) {
    const Batch batch = std::move(queue_.front());
    queue_.pop_front();
    ++running_;
    bytes_in_use_ += batch.bytes;
    const bool in_company = resources_.threads > 1;
    lock.unlock();

    std::vector<Job> left;
    if (batch.together) {
      left = run_together(batch.jobs, batch.shares_samples);
    } else if (batch.bytes > node_memory_bytes()) {  // Linux would grant it, and then kill the whole campaign.
      const std::runtime_error too_large(fmt::format("it needs about {}, and the node has {}; lower N or L",
                                                     readable_size(batch.bytes), readable_size(node_memory_bytes())));
      finish(batch.jobs.front(), {}, std::make_exception_ptr(too_large), 0);
    } else {
      left = run_alone(batch.jobs.front(), in_company);
    }

    lock.lock();
    if (!left.empty()) {
      const auto middle = left.begin() + std::ssize(left) / 2;
      queue_.push_front({{middle, left.end()}, batch.bytes, batch.together, batch.shares_samples});
      if (middle != left.begin())
        queue_.push_front({{left.begin(), middle}, batch.bytes, batch.together, batch.shares_samples});
      resources_.threads = std::max(resources_.threads / 2, 1);
    }
    --running_;
    bytes_in_use_ -= batch.bytes;
    ran_out_ = queue_.empty();
    if (ran_out_) work_ran_out_.notify_one();
    if (running_ + 1 < resources_.threads) work_arrived_.notify_all();
  }
}

std::vector<Job> Runner::run_alone(const Job& job, bool in_company) {
  const Stopwatch stopwatch;
  try {
    throw_if_interrupted();
    Record results = method_of(job.task).run(job.task, resources_.device);
    finish(job, std::move(results), nullptr, stopwatch.seconds());
  } catch (const Interrupted&) {
    return {};
  } catch (const std::exception& error) {
    if (in_company && dynamic_cast<const std::bad_alloc*>(&error)) return {job};
    finish(job, {}, std::current_exception(), stopwatch.seconds());
  }
  return {};
}

std::vector<Job> Runner::run_together(const std::vector<Job>& jobs, bool end_together) {
  std::vector<Values> tasks;
  tasks.reserve(jobs.size());
  for (const Job& job : jobs) tasks.push_back(job.task);
  std::vector<bool> delivered(jobs.size());
  Stopwatch since_start, since_last;
  const Deliver deliver = [&](size_t position, Record results, const std::exception_ptr& failure) {
    delivered[position] = true;
    const double seconds = end_together ? since_start.seconds() / jobs.size() : std::exchange(since_last, {}).seconds();
    finish(jobs[position], std::move(results), failure, seconds);
  };

  std::vector<Job> left;
  try {
    method_of(tasks.front()).run_together(tasks, resources_.device, deliver);
  } catch (const Interrupted&) {
    return {};
  } catch (const std::bad_alloc&) {
    if (jobs.size() == 1) deliver(0, {}, std::current_exception());
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (!delivered[i]) left.push_back(jobs[i]);
    }
  } catch (const std::exception&) {
    for (size_t i = 0; i < jobs.size() && !resources_.device.gpu; ++i) {
      if (!delivered[i]) deliver(i, {}, std::current_exception());
    }
    const std::scoped_lock lock(mutex_);
    if (resources_.device.gpu) fault_ = std::current_exception();
  }
  return left;
}

void Runner::finish(const Job& job, Record results, const std::exception_ptr& failure, double seconds) {
  const Source& source = source_of(job.task);
  const Method& method = method_of(job.task);
  if (failure) results = {{{"reason", reason_of(failure)}}};
  results.values.insert(job.task.begin(), job.task.end());
  results.values["seconds"] = seconds;
  results.values["revision"] = fmt::format("{} {}, {} {}", source.name, source.revision, method.name, method.revision);
  const std::scoped_lock lock(mutex_);
  outcomes_.push_back({job.row, std::move(results)});
}

}  // namespace infodim
