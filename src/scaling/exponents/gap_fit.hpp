// Tc, nu and the first scaling dimension, from one fit to the first gap of all sizes:
//     ln delta_1 = F(z) + L^-omega G(z),   z = L^(1/nu) (t + c t^2),   t = T - Tc.
// The data seldom decide the orders of the polynomials F and G, omega, or how far the form holds. So every such choice
// is fitted, and the results are averaged with Akaike's weights (Jay and Neil, 2021).
#pragma once

#include "scaling/collapse.hpp"

namespace infodim::scaling {

/// A straight line, two parameters and something to check them with.
inline constexpr size_t fewest_gap_points = 6;

struct GapFit {
  /// `error` is the fits' root-mean-square one. `systematic` is their spread, or the shift without the smallest size if
  /// that is larger; it is undefined for two sizes, which cannot show a correction.
  Fitted tc, inverse_nu, gap;
  // Of the fit with the most weight.
  double quality = undefined;  ///< Chi-squared for each degree of freedom.
  size_t points = 0;
  std::vector<double> sizes;
};

/// `crossing` is a rough one of `logarithms`. Of the options, tc, nu and omega may be fixed. Empty if no fit holds.
std::optional<GapFit> fit_gap(const Curves& logarithms, const Point& crossing, const Options& options);

}  // namespace infodim::scaling
