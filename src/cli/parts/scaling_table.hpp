// Anyone's table as the input of `collapse`: a row for each point with its error, or a row for each seed.
#pragma once

#include "cli/command.hpp"
#include "scaling/analysis.hpp"

namespace infodim::cli {

/// Echoes the columns that it read. Throws BadInput.
scaling::Analysis analyse_table_file(const std::string& path, const Arguments& arguments,
                                     const scaling::Options& options);

}  // namespace infodim::cli
