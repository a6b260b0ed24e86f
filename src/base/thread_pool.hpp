// Threads that take work in turn, side by side for as long as it fits in memory.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace infodim {

class ThreadPool {
 public:
  /// Work that throws std::bad_alloc in company is run again alone.
  using Work = std::function<void(bool alone)>;

  ThreadPool(int threads, double memory_bytes);
  /// Interrupts what still runs, since only an error ends a pool then.
  ~ThreadPool();

  void add(double bytes, Work work, bool alone = false);

  struct Load {
    bool hungry = false;  ///< A thread has nothing to do.
    bool idle = false;    ///< None has.
  };

  /// Returns after `longest`, or as soon as a thread runs out of work. Rethrows what any work threw. After an
  /// interrupt, the work that has not begun is dropped.
  Load wait(std::chrono::milliseconds longest);

 private:
  struct Queued {
    double bytes;
    bool alone;
    Work work;
  };

  void serve();
  bool can_start() const;

  double memory_bytes_;
  std::mutex mutex_;
  std::condition_variable may_start_, ran_out_;
  std::deque<Queued> queue_;
  size_t running_ = 0;
  double bytes_in_use_ = 0;
  bool one_is_alone_ = false, has_run_out_ = false, closing_ = false;
  std::exception_ptr fault_;
  std::vector<std::jthread> threads_;
};

}  // namespace infodim
