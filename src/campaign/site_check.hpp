// Tries on every rank what a campaign will need of a site: its device, and the store's folder.
#pragma once

#include "campaign/options.hpp"
#include "campaign/world.hpp"

namespace infodim {

struct RankCheck {
  int rank = 0, cores = 0;
  std::string host, driver, card, uuid;   ///< The last three are empty where there is none.
  std::map<std::string, double> seconds;  ///< For a trial of each workload. The master of several ranks times none.
  std::vector<std::string> problems;
};

/// Collective. The master gets every rank's findings, and the others none. It leaves nothing in the folder.
std::vector<RankCheck> check_site(World& world, const CampaignOptions& options, const std::filesystem::path& folder);

}  // namespace infodim
