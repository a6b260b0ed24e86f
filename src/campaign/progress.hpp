// Shows a campaign's progress on stderr: a bar on a terminal, and occasional lines in a log.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/clock.hpp"

namespace indicators {
class ProgressBar;
}

namespace infodim {

class Progress {
 public:
  Progress(size_t tasks, double planned_seconds);
  ~Progress();

  void add(double planned_seconds, bool failed);

  /// The planned costs, rescaled by how long the ended tasks took. Empty until one has.
  std::optional<double> seconds_left() const;

  /// Redraws, if it is time to. Returns whether it was.
  bool show();

  /// A line of its own, above the bar.
  void say(const std::string& line) const;

 private:
  std::string counts() const;

  size_t tasks_, ended_ = 0, failed_ = 0;
  double planned_, planned_of_ended_ = 0;
  Stopwatch running_;
  double last_end_ = 0, next_draw_ = 0, next_line_ = 5;
  std::unique_ptr<indicators::ProgressBar> bar_;
};

}  // namespace infodim
