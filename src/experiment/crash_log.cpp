#include "experiment/crash_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <fstream>

namespace infodim {
namespace {

// A signal handler may neither lock nor allocate, so each thread has a place of its own.
std::array<std::atomic<const std::string*>, 4096> running;
std::atomic<size_t> threads_seen = 0;
thread_local std::atomic<const std::string*>* own_place = nullptr;

std::string log_path;
std::array<struct sigaction, NSIG> earlier_actions;

void on_fault(int signal) {
  const int file = open(log_path.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0666);
  const bool is_own = own_place && *own_place;
  for (const auto& place : running) {
    const std::string* ids = place;
    if (ids && (!is_own || &place == own_place)) std::ignore = write(file, ids->data(), ids->size());
  }
  close(file);
  sigaction(signal, &earlier_actions[signal], nullptr);
  raise(signal);
}

}  // namespace

void log_crashes_to(const std::filesystem::path& path) {
  log_path = path;
  struct sigaction action{};
  action.sa_handler = on_fault;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL})
    sigaction(signal, &action, &earlier_actions[signal]);
}

std::map<std::string, int> read_crash_log(const std::filesystem::path& path) {
  std::map<std::string, int> crashes;
  std::ifstream file(path);
  for (std::string id; file >> id;) ++crashes[id];
  return crashes;
}

RunningTasks::RunningTasks(std::string ids) : ids_(std::move(ids)) {
  if (!own_place) own_place = &running[threads_seen++ % running.size()];
  *own_place = &ids_;
}

RunningTasks::~RunningTasks() { *own_place = nullptr; }

}  // namespace infodim
