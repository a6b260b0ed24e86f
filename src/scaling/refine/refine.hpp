// One group's next step towards Tc: what is known of it now, and what to measure.
#pragma once

#include "scaling/analysis.hpp"
#include "scaling/refine/design.hpp"

namespace infodim::scaling {

struct Refinement {
  Group group;
  Analysis analysis;  ///< In the window that the design fills.
  bool fitted =
      false;  ///< Whether the grid resolves that fit well enough for the bracket and the design to rest on it.
  Location bracket;
  Design design;
  std::vector<std::string> warnings;
};

/// delta_1, d_eff or binder: the first that the trials have.
std::string default_result(const FinishedTasks& trials);

/// With a window that suits y unless one was chosen, and a free exponent if y grows with the size.
Options refining(Options options, const Quantity& y);

/// `options` are those of refining(). `sizes` may be empty for the group's own. Throws BadInput if no point has y.
Refinement refine(const Group& group, const Options& options, std::vector<double> sizes, std::optional<size_t> tasks);

}  // namespace infodim::scaling
