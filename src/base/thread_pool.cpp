#include "base/thread_pool.hpp"

#include <utility>

#include "base/interrupt.hpp"

namespace infodim {

ThreadPool::ThreadPool(int threads, double memory_bytes) : memory_bytes_(memory_bytes) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { serve(); });
}

ThreadPool::~ThreadPool() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  if (running_ > 0) request_interrupt();
  may_start_.notify_all();
}

void ThreadPool::add(double bytes, Work work, bool alone) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back({bytes, alone || threads_.size() == 1, std::move(work)});
  may_start_.notify_one();
}

ThreadPool::Load ThreadPool::wait(std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  ran_out_.wait_for(lock, longest, [&] { return std::exchange(has_run_out_, false); });
  if (fault_) std::rethrow_exception(fault_);
  if (interrupt_requested()) queue_.clear();
  return {queue_.empty() && running_ < threads_.size() && !one_is_alone_, queue_.empty() && running_ == 0};
}

bool ThreadPool::can_start() const {
  if (queue_.empty() || one_is_alone_ || fault_) return false;
  return running_ == 0 || (!queue_.front().alone && bytes_in_use_ + queue_.front().bytes <= memory_bytes_);
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (may_start_.wait(lock, [&] { return closing_ || can_start(); }), !closing_) {
    const Queued next = std::move(queue_.front());
    queue_.pop_front();
    ++running_;
    bytes_in_use_ += next.bytes;
    one_is_alone_ = next.alone;
    if (can_start()) may_start_.notify_one();
    lock.unlock();
    try {
      next.work(next.alone);
      lock.lock();
    } catch (const std::exception& error) {
      lock.lock();
      if (!next.alone && dynamic_cast<const std::bad_alloc*>(&error)) {
        queue_.push_front({next.bytes, true, next.work});
      } else if (!fault_ && !dynamic_cast<const Interrupted*>(&error)) {
        fault_ = std::current_exception();
      }
    }
    --running_;
    bytes_in_use_ -= next.bytes;
    one_is_alone_ = false;
    has_run_out_ = queue_.empty() || fault_;
    if (has_run_out_) ran_out_.notify_one();
  }
}

}  // namespace infodim
