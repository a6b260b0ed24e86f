// The one weighted least-squares fit: of a model that is linear in many coefficients, and otherwise in a few unknowns.
#pragma once

#include <algorithm>
#include <cmath>

#include "scaling/curves.hpp"

namespace infodim::scaling {

struct Unknown {
  double start, low, high;
  double scale = 1;  ///< A change that matters.

  static Unknown fixed_at(double value) { return {value, value, value}; }
  bool is_free() const { return low < high; }
};

/// A point's prediction is the sum, over its terms, of a factor times a coefficient.
struct Term {
  size_t coefficient;
  double factor;
};

struct Model {
  std::span<const Point> points;
  size_t coefficients;
  /// Appends the terms of each point in turn, the same number for all.
  std::function<void(std::span<const double> unknowns, std::vector<Term>& terms)> design;
};

/// Errors are those that the curvature of chi-squared implies: 0 for a fixed unknown, and huge for an undetermined one.
/// A coefficient that no point touches is 0.
struct Solution {
  std::vector<Measured> unknowns, coefficients;
  double chi2, freedom;

  /// Of the errors, where chi-squared exceeds its degrees of freedom.
  double widening() const { return freedom > 0 ? std::sqrt(std::max(chi2 / freedom, 1.0)) : 1; }
  Measured widened(Measured measured) const { return {measured.value, widening() * measured.error}; }
};

/// The nearest minimum, by Levenberg and Marquardt's steps in the unknowns, with the coefficients always at their best.
Solution least_squares(const Model& model, std::span<const Unknown> unknowns = {});

/// In the control, from the constant upwards.
Solution fit_polynomial(std::span<const Point> points, size_t coefficients);

}  // namespace infodim::scaling
