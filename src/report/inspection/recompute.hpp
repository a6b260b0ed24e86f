// Computes a stored task again, and keeps what a campaign throws away.
#pragma once

#include "data/dataset.hpp"
#include "estimators/neural/critic.hpp"

namespace infodim::report {

struct Inside {
  Record results;
  Dataset data;               ///< Without rows if the method draws no views.
  int rows_of_a_lattice = 1;  ///< More if the rows are slices; then the two views have the same sites.
  Weights weights;
  /// Embeds any samples of the task's widths. Empty if the method has no encoders.
  std::function<Embeddings(const Dataset&)> embed;
  std::vector<std::string> notes;
};

/// On the CPU. `task` holds a row's settings.
Inside recompute(const Values& task);

}  // namespace infodim::report
