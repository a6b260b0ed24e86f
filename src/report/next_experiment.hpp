// A refinement's design as an experiment file, and what it will cost.
#pragma once

#include "scaling/refine/refine.hpp"

namespace infodim::report {

/// Some temperatures of one size that get the same new seeds.
struct NextGrid {
  Values settings;  ///< Of a task like them.
  Criticality axes;
  double size;
  std::vector<double> controls;
  double first_seed, seeds;
  double core_seconds;  ///< As the nearest finished tasks took.
};

/// Seeds follow those of `all` the store's tasks, so one that a filter leaves out is not asked for again.
std::vector<NextGrid> next_grids(const scaling::Refinement& refinement, const scaling::FinishedTasks& all);

/// As a YAML document.
std::string as_document(const NextGrid& grid);

}  // namespace infodim::report
