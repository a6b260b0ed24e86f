// Runs or resumes a campaign, on however many ranks there are.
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

}  // namespace infodim
