// The process-wide request to stop, which long loops poll.
#pragma once

#include <exception>

namespace infodim {

/// Unwinds a task that was abandoned, and so has neither finished nor failed.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

/// Safe to call from a signal handler.
void request_interrupt();
bool interrupt_requested();

/// Call at least once a second from any long computation.
inline void throw_if_interrupted() {
  if (interrupt_requested()) throw Interrupted();
}

}  // namespace infodim
