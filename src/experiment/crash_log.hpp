// Records which tasks were running when a process crashed, so that a later run can isolate them, and then give up.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace infodim {

inline constexpr int most_crashes = 2;

/// From now on a fatal fault appends to this file the ids of its thread's tasks, or if it has none, those of all.
/// A kill from outside, as at pre-emption, is no task's fault and leaves nothing.
void log_crashes_to(const std::filesystem::path& path);

/// By id. Empty if there is no such file.
std::map<std::string, int> read_crash_log(const std::filesystem::path& path);

/// Marks tasks as running on this thread, while it lives.
class RunningTasks {
 public:
  /// `ids` has a line for each.
  explicit RunningTasks(std::string ids);
  ~RunningTasks();
  RunningTasks(const RunningTasks&) = delete;
  RunningTasks& operator=(const RunningTasks&) = delete;

 private:
  std::string ids_;
};

}  // namespace infodim
