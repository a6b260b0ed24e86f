// Cubic regression splines: the smooth curve that stands in for an unknown function.
#pragma once

#include "scaling/curves.hpp"

namespace infodim::scaling {

/// Beyond its end knots a spline continues as a cubic.
struct Spline {
  std::vector<double> knots;  ///< Rising, with each end four times.
  std::vector<double> coefficients;
  double chi2 = undefined;  ///< Of the points that it was fitted to.

  /// The four B-splines that do not vanish at some x, and their derivatives.
  struct Basis {
    size_t first;
    std::array<double, 4> values, slopes;
  };
  Basis basis(double x) const;
  double combine(size_t first, const std::array<double, 4>& weights) const;
  double operator()(double x) const;
};

/// Knots at quantiles of the control, for at most `terms` coefficients. Four terms give a single cubic.
std::vector<double> quantile_knots(std::span<const Point> points, size_t terms);

/// Weighted least squares. The points may come in any order.
Spline fit_spline(std::span<const Point> points, std::vector<double> knots);

/// The spline of at most `most_terms` that generalised cross-validation prefers.
Spline choose_spline(std::span<const Point> points, size_t most_terms);

/// How a model that contains a spline responds, at one point, to three further parameters.
struct Sensitivity {
  Spline::Basis basis;
  double error;
  std::array<double, 3> derivatives;  ///< Divided by the error.
};

/// Half the 3 x 3 curvature of chi-squared in those parameters, when the spline's coefficients follow them.
std::array<double, 9> profiled_curvature(const Spline& spline, std::span<const Sensitivity> rows);

}  // namespace infodim::scaling
