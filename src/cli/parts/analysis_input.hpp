// What `collapse` and `report` read: their shared flags, and a store's finished tasks.
#pragma once

#include "cli/command.hpp"
#include "scaling/trials.hpp"
#include "store/table.hpp"

namespace infodim::cli {

void add_analysis_flags(po::options_description& options);

/// Only what the flags choose.
scaling::Options read_analysis_flags(const Arguments& arguments);

/// "a, b" gives "a" and "b".
std::vector<std::string> split_at_commas(const std::string& list);

/// A store, as the analysis sees it.
struct Finished {
  explicit Finished(const Table& table);

  std::vector<scaling::FinishedTask> trials;
  scaling::Options defaults;       ///< From the latest experiment's `analysis` section.
  std::vector<std::string> notes;  ///< On the tasks that are left out, or in doubt.

  scaling::FinishedTasks all() const;
};

/// Throws BadInput, with the results that there are, unless y names one.
void check_result_name(const Table& table, const std::string& y);

}  // namespace infodim::cli
