// One answer for the dimension, from the readouts of all trials. docs/dimension.md gives the rules.
#pragma once

#include "verdict/judge.hpp"

namespace infodim::verdict {

struct Consensus {
  std::optional<int> dimension, states;
  std::optional<int> least;  ///< Empty if there is no dependence, or no readout.
  std::optional<int> most;   ///< Empty too if weaker directions may be hidden.
  bool grows = false;        ///< Whether half the rows show fewer.
  std::vector<double> mode_correlations;
  double weakest_visible = NAN;
  size_t typical = 0;  ///< A trial that has its weights, and agrees with the others as far as any does.
};

Consensus consensus_of(const Study& study, std::span<const Estimate> estimates, const Judgement& found);

}  // namespace infodim::verdict
