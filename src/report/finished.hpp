// A store as the analysis sees it: its finished tasks, with what their sources and methods declare.
#pragma once

#include "scaling/trials.hpp"
#include "store/table.hpp"

namespace infodim::report {

struct FinishedStore {
  explicit FinishedStore(const Table& table);

  std::vector<scaling::FinishedTask> trials;
  scaling::Options defaults;       ///< From the latest experiment's `analysis` section.
  std::vector<std::string> notes;  ///< On the tasks that are left out, or in doubt.

  scaling::FinishedTasks all() const;
};

}  // namespace infodim::report
