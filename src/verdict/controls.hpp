// Asks what carries a dependence, by training again without each suspect: drift, a stimulus, a few rows, a column.
#pragma once

#include "verdict/growth.hpp"
#include "verdict/run_trials.hpp"

namespace infodim::verdict {

struct Control {
  std::string name;
  double bits, error_bits;  ///< Held-out.
};

struct Scrutiny {
  std::vector<Control> controls;
  double locked_bits = NAN, beyond_bits = NAN;  ///< Of trials whose mean response shows in the null.
  Growth growth;
};

/// Adds what it finds to the study's notes. Where a suspect carries most of the estimate, the verdict becomes
/// `unstable`, without a dimension.
Scrutiny scrutinise(Study& study, Judgement& found, const Trainer& trainer);

}  // namespace infodim::verdict
