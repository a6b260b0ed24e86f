// The least-squares fit of the scaling form to a frozen set of points, with a spline for the master curve F.
#pragma once

#include "scaling/spline.hpp"

namespace infodim::scaling {

/// A parameter whose two bounds are equal is fixed.
struct Bounds {
  Parameters low, high;

  bool is_free(Parameter parameter) const { return low[parameter] < high[parameter]; }
  size_t free_count() const { return is_free(tc) + is_free(nu) + is_free(exponent); }
  Parameters clamp(Parameters parameters) const;
};

struct MasterCurve {
  Parameters parameters{};
  /// Sizes are measured in this unit, and the spline takes (L/unit)^(1/nu) (T - tc). Its knots then stay among the
  /// points while the parameters move.
  double unit_size = 1;
  Spline spline;
  /// How far the scaling form itself is off, as a fraction of y. It joins every error in the fit's weights, so that
  /// the most precise points cannot dictate a form that holds only approximately. It is the least that brings
  /// chi-squared down to 2 for each degree of freedom.
  double discrepancy = 0;

  /// F(x).
  double operator()(double x) const;
};

/// Chooses the spline's knots and the discrepancy for the points as these parameters place them.
MasterCurve master_at(const Curves& points, const Parameters& parameters);

/// The nearest minimum of chi-squared over the free parameters and the spline's coefficients. The knots stay.
MasterCurve minimise(const Curves& points, MasterCurve start, const Bounds& bounds);

/// The variances of tc, log nu and the exponent that the curvature of chi-squared implies. They serve to compare fits;
/// quoted errors come from the bootstrap.
Parameters formal_variances(const Curves& points, const MasterCurve& master, const Bounds& bounds);

}  // namespace infodim::scaling
