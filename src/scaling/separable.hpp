// Weighted least squares for a model that is linear in many coefficients and depends otherwise on a few unknowns.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "scaling/curves.hpp"

namespace infodim::scaling {

/// It is fixed if its two bounds are equal.
struct Unknown {
  double start, low, high;
  double scale = 1;  ///< A change that matters.

  static Unknown fixed_at(double value) { return {value, value, value}; }
};

struct SeparableModel {
  std::vector<Measured> data;
  size_t terms = 0;
  /// Writes what each coefficient multiplies into `design`, which is [data][terms] and starts as zeros.
  std::function<void(std::span<const double> unknowns, std::span<double> design)> fill;
};

/// Errors are those that the curvature of chi-squared implies: 0 for a fixed unknown, and huge for an undetermined one.
struct SeparableFit {
  std::vector<Measured> unknowns, coefficients;
  double chi2 = undefined;
};

/// The nearest minimum, by Levenberg and Marquardt's steps in the unknowns, with the coefficients at their best for
/// each.
SeparableFit fit_separable(const SeparableModel& model, std::span<const Unknown> unknowns);

}  // namespace infodim::scaling
