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

void Runner::add(const std::vector<Job>& group) {
  const Method& method = method_of(group[0].task);
  if (method.run_together && (resources_.device.gpu || !method.needs(group[0].task).shared_samples.empty())) {
    return queue(group);
  }
  for (const Job& job : group) queue({&job, 1});
}

Runner::State Runner::wait(std::chrono::milliseconds longest) {
  const ThreadPool::Load load = pool_.wait(longest);
  const std::scoped_lock lock(mutex_);
  return {load, std::exchange(outcomes_, {})};
}

void Runner::queue(std::span<const Job> jobs) {
  Needs needs;
  double bytes = 0;
  for (const Job& job : jobs) {
    needs = method_of(job.task).needs(job.task);
    // A GPU takes a few of a group at a time, and most of their memory is the card's.
    bytes = resources_.device.gpu ? std::max(bytes, needs.bytes) : bytes + needs.bytes;
  }
  if (jobs.size() > 1 && bytes > (resources_.device.gpu ? node_memory_bytes() : resources_.memory_bytes)) {
    return queue_in_halves(jobs);
  }
  if (bytes > node_memory_bytes()) {  // Linux would grant it, and then kill the whole campaign.
    const std::runtime_error too_large(fmt::format("it needs about {}, and the node has {}; lower N or L",
                                                   readable_size(bytes), readable_size(node_memory_bytes())));
    return finish(jobs[0], {}, std::make_exception_ptr(too_large), 0);
  }
  pool_.add(bytes, [this, own = std::vector(jobs.begin(), jobs.end()),
                    end_together = !needs.shared_samples.empty()](bool alone) { run(own, end_together, alone); });
}

void Runner::queue_in_halves(std::span<const Job> jobs) {
  for (const auto half : {jobs.first(jobs.size() / 2), jobs.subspan(jobs.size() / 2)}) {
    if (!half.empty()) queue(half);
  }
}

void Runner::run(const std::vector<Job>& jobs, bool end_together, bool alone) {
  std::vector<Values> tasks(jobs.size());
  std::ranges::transform(jobs, tasks.begin(), &Job::task);
  std::vector<bool> delivered(jobs.size());
  Stopwatch since_start, since_last;
  const Deliver deliver = [&](size_t position, Record results, const std::exception_ptr& failure) {
    delivered[position] = true;
    const double seconds = end_together ? since_start.seconds() / jobs.size() : std::exchange(since_last, {}).seconds();
    finish(jobs[position], std::move(results), failure, seconds);
  };
  const Method& method = method_of(tasks[0]);
  try {
    throw_if_interrupted();
    method.run_together ? method.run_together(tasks, resources_.device, deliver)
                        : deliver(0, method.run(tasks[0], resources_.device), nullptr);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    if (lacks_memory ? jobs.size() == 1 && !alone : method.run_together && resources_.device.gpu) throw;
    std::vector<Job> left;
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (delivered[i]) continue;
      lacks_memory&& jobs.size() > 1 ? left.push_back(jobs[i]) : deliver(i, {}, std::current_exception());
    }
    queue_in_halves(left);
  }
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
