// The classical estimates that are shown beside a verdict.
#pragma once

#include "estimators/classical/cca.hpp"
#include "estimators/classical/intrinsic.hpp"
#include "verdict/study.hpp"

namespace infodim::verdict {

struct Baselines {
  /// From all samples; empty if the views are too wide for them.
  std::optional<Cca> cca;
  bool are_linked = false;  ///< Continuous views with a canonical correlation of 1.
  std::array<IntrinsicDimension, 2> intrinsic;
};

Baselines baselines_of(const Study& study);

}  // namespace infodim::verdict
