// The flags that `collapse` and `report` share.
#pragma once

#include "cli/command.hpp"
#include "report/finished.hpp"

namespace infodim::cli {

void add_analysis_flags(po::options_description& options);

/// Only what the flags choose.
scaling::Options read_analysis_flags(const Arguments& arguments);

/// "a, b" gives "a" and "b".
std::vector<std::string> split_at_commas(const std::string& list);

/// A sentence, without its full stop, with the command that finds the next temperatures.
std::string refine_hint(const std::string& store, const std::string& y, const scaling::Filter& where);

/// Throws BadInput, with the results that there are, unless y names one.
void check_result_name(const Table& table, const std::string& y);

}  // namespace infodim::cli
