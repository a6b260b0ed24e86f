// Computes a worker's tasks in the background: on a CPU one to a thread, unless they share samples; on a GPU a group
// at a time.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "experiment/method.hpp"

namespace infodim {

struct Job {
  size_t row = 0;  ///< Of the store.
  Values task;
};

struct Outcome {
  size_t row = 0;
  Record record;  ///< The settings, the results, `seconds` and `revision`; or instead of results, a `reason`.
};

struct Resources {
  Device device;
  int threads = 1;
  double memory_bytes = 0;  ///< Tasks run side by side only while they fit in this.
};

class Runner {
 public:
  explicit Runner(const Resources& resources);
  ~Runner();

  void add(std::vector<Job> group);

  struct State {
    std::vector<Outcome> outcomes;  ///< Since the last call.
    bool hungry = false;            ///< A thread has nothing to do.
    bool idle = false;              ///< None has.
  };

  /// Returns after `longest`, or as soon as a thread runs out of work. After an interrupt, tasks are dropped without
  /// an outcome. Rethrows a fault of the GPU, which is no single task's.
  State wait(std::chrono::milliseconds longest);

 private:
  struct Batch {
    std::vector<Job> jobs;
    double bytes = 0;
    bool together = false, shares_samples = false;
  };

  void work();
  bool can_start() const;
  /// These return the jobs that found too little memory, but might yet succeed in less company.
  std::vector<Job> run_alone(const Job& job, bool in_company);
  std::vector<Job> run_together(const std::vector<Job>& jobs, bool end_together);
  void finish(const Job& job, Record results, const std::exception_ptr& failure, double seconds);

  Resources resources_;
  std::mutex mutex_;
  std::condition_variable work_arrived_, work_ran_out_;
  std::deque<Batch> queue_;
  std::vector<Outcome> outcomes_;
  int running_ = 0;
  double bytes_in_use_ = 0;
  bool ran_out_ = false, closing_ = false;
  std::exception_ptr fault_;
  std::vector<std::jthread> threads_;
};

}  // namespace infodim
