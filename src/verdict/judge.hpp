// From the trials' estimates to a verdict. docs/your-data.md gives the reason for each threshold.
#pragma once

#include <cmath>

#include "estimators/neural/estimate.hpp"
#include "verdict/study.hpp"

namespace infodim::verdict {

/// Over trials.
struct Spread {
  double mean = NAN, deviation = NAN;
  std::vector<double> values;
};

struct Judgement {
  std::string verdict, advice;
  Spread mi_bits, mi_test_bits, null_bits, half_bits, quarter_bits;
  double error_bits = NAN;  ///< Of mi_test_bits.mean.
  double p_value = NAN, ceiling_bits = NAN;
  Spread d_eff, d_eig, d_entropy;  ///< Left undefined where the verdict allows no dimension.
  std::vector<double> spectrum;    ///< The mean of the real trials', each divided by its largest.
};

/// `are_linked` tells that a linear map of X equals one of Y exactly, so that continuous views share without limit.
Judgement judge(const Study& study, std::span<const Estimate> estimates, bool are_linked);

}  // namespace infodim::verdict
