// How well sizes agree: the measure of Houdayer and Hartmann, which assumes no form for the master curve.
#pragma once

#include "scaling/curves.hpp"

namespace infodim::scaling {

/// For each point, curve by curve: its squared distance, in errors, from the weighted straight line through the two
/// points that bracket it in every other size. Undefined where no other size brackets it.
std::vector<double> squared_deviations(const Curves& curves);

struct Quality {
  double value = undefined;  ///< The mean of the squared deviations that are defined.
  double median = undefined;
  size_t overlapping = 0;  ///< How many are defined.
};

Quality quality(const Curves& curves, const Parameters& parameters);

}  // namespace infodim::scaling
