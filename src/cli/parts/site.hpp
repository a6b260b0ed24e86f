// What a job asks of a cluster: from flags, over the defaults in a site file.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace infodim::cli {

/// By the flag's name, each value checked. The last value counts, but all of those of `setup` and `sbatch`.
using Site = std::map<std::string, std::vector<std::string>>;

void add_site_options(po::options_description& options);

/// Throws BadInput.
Site read_site(const Arguments& arguments);

}  // namespace infodim::cli
