// Makes a source of a pair of latent vectors, each of which is seen through its own map.
#pragma once

#include "data/latent/latent_sampler.hpp"
#include "data/source.hpp"

namespace infodim {

/// `settings` are those of the pair, on which its random streams depend. Those of the maps are added.
Source latent_source(const std::string& name, const std::string& help, const std::vector<Setting>& settings,
                     LatentPair (*pair_of)(const Values& task));

}  // namespace infodim
