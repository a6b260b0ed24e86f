#include "campaign/stop.hpp"

#include <atomic>
#include <csignal>

#include "base/interrupt.hpp"

namespace infodim {
namespace {

std::atomic<StopCause> cause_so_far = StopCause::none;

}  // namespace

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { request_stop(signal == SIGUSR1 ? StopCause::warning : StopCause::cancelled); };
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    action.sa_flags = SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0);
    sigaction(signal, &action, nullptr);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size then fails the write, as a full disk does.
}

void request_stop(StopCause cause) {
  for (StopCause seen = cause_so_far; seen < cause && !cause_so_far.compare_exchange_weak(seen, cause);) {
  }
  if (cause != StopCause::none) request_interrupt();
}

StopCause stop_cause() { return cause_so_far; }

std::string describe(StopCause cause) {
  if (cause == StopCause::time_limit) return "the time limit";
  return cause == StopCause::warning ? "the warning signal" : "a signal";
}

}  // namespace infodim
