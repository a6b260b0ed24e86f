// A store as the analysis sees it: its finished tasks, with what their sources and methods declare.
#pragma once

#include "scaling/trials.hpp"
#include "store/table.hpp"

namespace infodim::report {

struct FinishedStore {
  explicit FinishedStore(const Table& table, const scaling::Options& flags = {});

  std::vector<scaling::FinishedTask> trials;
  scaling::Options options;        ///< Those of the latest experiment's `analysis` section, under the flags.
  std::vector<std::string> notes;  ///< On the tasks that are left out, or in doubt.

  scaling::FinishedTasks all() const;
  /// Those that pass options.where. Throws BadInput if none does.
  scaling::FinishedTasks chosen() const { return select(all(), options.where); }
  void add_notes_to(std::vector<std::string>& warnings) const {
    warnings.insert(warnings.end(), notes.begin(), notes.end());
  }
};

}  // namespace infodim::report
