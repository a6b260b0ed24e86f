// The least-squares fit of y = L^exponent (F(x) + L^-omega G(x)) to a frozen set of points.
#pragma once

#include "scaling/master.hpp"

namespace infodim::scaling {

inline constexpr const char* corrected_formula =
    "y = L^exponent * (F(x) + L^(-omega) * G(x)), x = L^(1/nu) * (T/Tc - 1)";

/// Below the least, a correction cannot be told from a change of the exponents; above the most, it is one size's.
inline constexpr double least_omega = 0.25, most_omega = 4;

/// As minimise(), and with the master's correction if it has one.
MasterCurve minimise_corrected(const Curves& points, const MasterCurve& start, const Bounds& bounds);

/// The points less the master's correction, if it has one.
Curves without_correction(Curves curves, const MasterCurve& master);

}  // namespace infodim::scaling
