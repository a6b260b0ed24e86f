// Why a campaign stops early: signals, and the end of its time.
#pragma once

#include <string>

namespace infodim {

/// A later cause overrides an earlier one, so that a job cancelled after its warning stays cancelled.
enum class StopCause { none, time_limit, warning, cancelled };

/// From now on SIGUSR1 is a warning, and SIGTERM and SIGINT cancel. A second Ctrl-C kills.
void catch_stop_signals();

/// Also interrupts this process's computations.
void request_stop(StopCause cause);
StopCause stop_cause();

/// "its time limit", to follow "Stopped by".
std::string describe(StopCause cause);

}  // namespace infodim
