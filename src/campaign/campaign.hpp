// Runs or resumes a campaign, on however many ranks there are, or forecasts what that will cost.
#pragma once

#include "campaign/books.hpp"
#include "campaign/world.hpp"
#include "experiment/runner.hpp"

namespace infodim {

int threads_of(const CampaignOptions& options, const Neighbourhood& around);

/// Throws BadInput if the device is not there.
Resources resources_of(const CampaignOptions& options, const Neighbourhood& around);

/// Collective. The master calls `show` with the outcome. Returns the exit status, or exits with it if a rank is lost.
/// Throws AgreedFailure if it cannot start.
int run_campaign(World& world, const CampaignOptions& options, const std::function<void(const Books&)>& show);

/// What the tasks that are left will cost on this machine's CPU, from a pilot of a few of them.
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
