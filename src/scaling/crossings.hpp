// Where the curves of a dimensionless quantity, such as Binder's cumulant, cross: an estimate of Tc that needs no nu.
#pragma once

#include "scaling/curves.hpp"

namespace infodim::scaling {

struct Crossing {
  double smaller, larger;          ///< The two sizes.
  Measured position, value;        ///< Their errors cover the noise, and the interpolation between the points.
  double interpolation_error = 0;  ///< The grid's part of the position's.
};

/// Of each size with the next. Curves that only touch within their noise, as they do deep in a phase, do not cross.
std::vector<Crossing> find_crossings(const Curves& curves);

}  // namespace infodim::scaling
