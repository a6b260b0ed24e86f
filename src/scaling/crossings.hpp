// How one size's curve compares with another's, and where they cross: an estimate of Tc that needs no nu.
#pragma once

#include "scaling/curves.hpp"

namespace infodim::scaling {

/// A difference of so many standard errors is believed.
inline constexpr double clear_errors = 3;

/// A cautious line's error includes that of taking the curve for straight, as a coarse grid needs.
enum class Interpolation { cubic, line, cautious_line };

/// Through the nearest points on each side. The error is that of the next point.
Point interpolate(const Curve& curve, double control, Interpolation kind = Interpolation::cubic);

/// Each point of `own` less the other curve's value there, wherever that one spans it.
std::vector<Point> excess_of(const Curve& own, const Curve& other, Interpolation kind = Interpolation::cubic);

struct Crossing {
  double smaller, larger;          ///< The two sizes.
  Measured position, value;        ///< Their errors cover the noise, and the interpolation between the points.
  double interpolation_error = 0;  ///< The grid's part of the position's.
};

/// Of each size with the next. Curves that only touch within their noise, as they do deep in a phase, do not cross.
std::vector<Crossing> find_crossings(const Curves& curves);

}  // namespace infodim::scaling
