// What a user asks of a campaign.
#pragma once

#include <filesystem>
#include <set>

#include "base/device.hpp"
#include "experiment/plan.hpp"

namespace infodim {

enum class Writer { automatic, workers, master };

struct CampaignOptions {
  std::filesystem::path experiment, store;
  std::vector<std::string> overrides;
  Shard shard;
  std::filesystem::path except;  ///< A store whose finished tasks are left out, if it exists.
  DeviceChoice device = DeviceChoice::automatic;
  int threads = 0;  ///< For each worker; 0 divides the cores among them.
  std::optional<double> time_limit_seconds;
  double worker_timeout_seconds = 0;
  bool retry_failed = false, requeue = false;
  std::set<std::string> redo;  ///< The ids of ended tasks to run again. Only the master needs them.
  Writer writer = Writer::automatic;
};

}  // namespace infodim
