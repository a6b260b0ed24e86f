// One group's next step towards Tc: what is known of it now, and what to measure.
#pragma once

#include "scaling/analysis.hpp"
#include "scaling/bracket.hpp"

namespace infodim::scaling {

/// Further seeds at one point, which may be a new one.
struct Batch {
  double size, control;
  int seeds;
};

struct Refinement {
  Group group;
  Analysis analysis;    ///< In the window that the batches fill.
  bool fitted = false;  ///< Whether the grid resolves that fit well enough for the rest to depend on it.
  Location bracket;
  std::vector<Batch> batches;         ///< By size and control.
  double expected_error = undefined;  ///< Statistical, of Tc, once they have run; undefined without a fit.
  std::vector<std::string> warnings;
  std::string kind, reason;  ///< Of the transition, as far as they are known.
};

/// delta_1, d_eff or binder: the first that the trials have.
std::string default_result(const FinishedTasks& trials);

/// With y, a window that suits it unless one was chosen, and a free exponent if y grows with the size.
Options refining(Options options, const Quantity& y);

/// `options` are those of refining(). `sizes` may be empty for the group's own. By default there are as many `tasks` as
/// halve the statistical error of Tc. Throws BadInput if no point has y.
Refinement refine(const Group& group, const Options& options, const std::set<double>& sizes,
                  std::optional<size_t> tasks);

}  // namespace infodim::scaling
