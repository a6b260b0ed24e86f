// What a campaign asks of the Slurm job in which it runs.
#pragma once

#include <optional>

#include "campaign/stop.hpp"

namespace infodim {

/// From now until it is time to stop, a little before the job's end. Empty outside Slurm, or if the job has no limit.
std::optional<double> slurm_seconds_left();

/// Puts the job back in the queue unless it was cancelled or has lost its store, and says what it did.
void requeue_if_due(StopCause cause, bool made_progress);

}  // namespace infodim
