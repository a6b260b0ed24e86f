#include "campaign/stop.hpp"

#include <array>
#include <condition_variable>
#include <csignal>
#include <utility>

#include "base/clock.hpp"
#include "base/interrupt.hpp"

namespace infodim {
namespace {

std::atomic<StopCause> cause_so_far = StopCause::none;

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { request_stop(signal == SIGUSR1 ? StopCause::warning : StopCause::cancelled); };
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) {
    action.sa_flags = SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0);
    sigaction(signal, &action, nullptr);
  }
}

void request_stop(StopCause cause) {
  for (StopCause seen = cause_so_far; seen < cause && !cause_so_far.compare_exchange_weak(seen, cause);) {
  }
  if (cause != StopCause::none) request_interrupt();
}

StopCause stop_cause() { return cause_so_far; }

std::string describe(StopCause cause) {
  constexpr std::array names = {
      "nothing",  "the loss of its workers", "the removal of the store's lock", "the time limit", "the warning signal",
      "a signal", "the loss of its store"};
  return names.at(static_cast<size_t>(cause));
}

double Waiting::seconds() {
  const auto before = std::exchange(looked_, std::chrono::steady_clock::now());
  return seconds_ += std::min(std::chrono::duration<double>(looked_ - before).count(), 1.0);
}

Watchdog::Watchdog(std::optional<double> seconds_allowed, double grace, const std::function<void()>& overdue)
    : thread_([=, this](const std::stop_token& ended) {
        const Stopwatch running;
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any sleep;
        for (Waiting since_stop; !ended.stop_requested();) {
          if (seconds_allowed && running.seconds() >= *seconds_allowed) request_stop(StopCause::time_limit);
          if (stop_cause() == StopCause::none && !ending_) since_stop = {};
          if (since_stop.seconds() > grace) return overdue();
          sleep.wait_for(lock, ended, std::chrono::milliseconds(100), [] { return false; });
        }
      }) {}

}  // namespace infodim
