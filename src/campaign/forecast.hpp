// What the tasks that are left will cost on this machine's CPU, from a pilot of a few of them.
#pragma once

#include "campaign/books.hpp"

namespace infodim {

struct Forecast {
  double core_seconds = 0;
  int tasks_tried = 0;      ///< With none, the time is only reckoned from the sizes.
  double task_bytes = 0;    ///< Of the largest.
  double master_bytes = 0;  ///< At its peak, as for the rest.
  double worker_bytes = 0;  ///< With all its threads at work.
  double alone_bytes = 0;   ///< Of one process that is both.
};

/// Call it in the process that has just made the preview, whose memory stands for the master's. It takes about
/// `pilot_seconds`, and may leave an interrupt requested.
Forecast forecast(const Books& preview, int threads, double pilot_seconds);

}  // namespace infodim
