// Runs or resumes a campaign, on however many ranks there are.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/device.hpp"
#include "campaign/reconcile.hpp"
#include "campaign/stop.hpp"
#include "campaign/world.hpp"

namespace infodim {

enum class Writer { automatic, workers, master };

struct CampaignOptions {
  std::filesystem::path experiment, store;
  std::vector<std::string> overrides;
  DeviceChoice device = DeviceChoice::automatic;
  int threads = 0;  ///< For each CPU worker; 0 divides the cores among them.
  std::optional<double> time_limit_seconds;
  bool retry_failed = false;
  Writer writer = Writer::automatic;
};

/// Counts of the experiment's own tasks. Only the master's are filled.
struct CampaignResult {
  std::string name;
  size_t tasks = 0, done = 0, failed = 0;
  size_t ran = 0;  ///< Ended in this run.
  StopCause stop = StopCause::none;
  bool has_lattices = false;  ///< Whether there are sizes and temperatures to collapse.

  size_t pending() const { return tasks - done - failed; }
};

/// What a run would do. It takes no lock and writes nothing.
Reconciled preview_campaign(const CampaignOptions& options);

/// Collective. Throws AgreedFailure if it cannot start.
CampaignResult run_campaign(World& world, const CampaignOptions& options);

}  // namespace infodim
