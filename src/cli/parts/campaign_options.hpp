// The options that `run` and `submit` share.
#pragma once

#include "campaign/campaign.hpp"
#include "cli/command.hpp"

namespace infodim::cli {

void add_campaign_options(po::options_description& options);

CampaignOptions read_campaign_options(const Arguments& arguments);

/// The words that give `run` the same campaign from any folder.
std::vector<std::string> campaign_words(const Arguments& arguments);

}  // namespace infodim::cli
