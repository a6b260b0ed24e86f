// Quick searches for what may make unrelated recordings look dependent. A control then tests each suspect.
#pragma once

#include "data/recordings/pairs.hpp"

namespace infodim::verdict {

/// How well the lesser of the two views tells the time: the signal-to-noise ratio, summed over its columns, of their
/// means and spreads in twenty stretches. It is 0 within chance.
double common_drift(const Pairs& pairs);

/// Samples that stand out.
struct OddSamples {
  std::vector<int> in_both;  ///< Empty unless they are far more than chance gives.
  std::vector<int> others;   ///< Those that stand out in neither view.
};

/// Those that hold the commonest pair, as padding does.
OddSamples filler_samples(const Pairs& pairs);

/// Those that lie unusually far from their view's mean, or unusually near.
OddSamples outlying_samples(const Pairs& pairs);

/// A few columns of X, each with one of Y that it is far more like than any others are.
struct Twins {
  std::vector<int> x, y;
  double correlation = 0;  ///< The least of theirs.
};

Twins twin_columns(const Pairs& pairs);

}  // namespace infodim::verdict
