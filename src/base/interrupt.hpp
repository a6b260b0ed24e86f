// The process-wide request to stop, which long loops poll.
#pragma once

#include <atomic>
#include <exception>

namespace infodim {

/// Unwinds a task that was abandoned, and so has neither finished nor failed.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

inline std::atomic<bool> interrupt_flag = false;

/// Safe to call from a signal handler.
inline void request_interrupt() { interrupt_flag = true; }
inline bool interrupt_requested() { return interrupt_flag.load(std::memory_order_relaxed); }

/// Call at least once a second from any long computation.
inline void throw_if_interrupted() {
  if (interrupt_requested()) throw Interrupted();
}

}  // namespace infodim
