// From the trials' estimates to a verdict. docs/your-data.md gives the reason for each threshold.
#pragma once

#include <cmath>

#include "estimators/neural/estimate.hpp"
#include "verdict/study.hpp"

namespace infodim::verdict {

/// Each fold trains on the others' held-out rows, which can double the variance of their mean.
inline constexpr double independent_folds = folds / 2.0;

inline constexpr double level = 0.01;

/// Twenty nulls say nothing of the tail beyond this.
inline constexpr double least_p_value = 0.001;

/// Over trials.
struct Spread {
  double mean = NAN, deviation = NAN;
  std::vector<double> values;
};

struct Judgement {
  std::string verdict, advice;
  bool is_overturned = false;
  Spread mi_bits, mi_test_bits, null_bits, half_bits, quarter_bits;
  double error_bits = NAN;  ///< Of mi_test_bits.mean.
  double p_value = NAN, ceiling_bits = NAN;
  Spread d_eff, d_eig, d_entropy;  ///< Left undefined where the verdict allows no dimension.
  std::vector<double> spectrum;    ///< The mean of the real trials', each divided by its largest.

  bool is_dependent() const { return p_value < level && !is_overturned; }

  /// For a dependence that something other than shared signal explains.
  void overturn(const std::string& reason);
};

/// Of one trial for each fold, and its error.
std::pair<double, double> held_out_mean(std::span<const Estimate> estimates);

/// `are_linked` tells that a linear map of X equals one of Y exactly, so that continuous views share without limit.
Judgement judge(const Study& study, std::span<const Estimate> estimates, bool are_linked);

}  // namespace infodim::verdict
