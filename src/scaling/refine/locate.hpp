// Brackets the critical point from curves alone, on a grid too coarse for any fit.
#pragma once

#include <string>

#include "scaling/curves.hpp"

namespace infodim::scaling {

struct Location {
  double low = undefined, high = undefined;
  /// Empty if the data bound Tc on both sides. Else "lower", "higher" or "wider", and that end is a guess.
  std::string look;
};

/// Tc lies where the largest size's curve changes. If the sizes' curves `cross` there, a larger size is further along
/// that change above Tc and less far below it, which narrows the range. `curves` must not be empty.
Location locate(const Curves& curves, bool cross);

/// Whether the largest size's curve makes over 40% of its change in one step, so that its shape is unknown.
bool is_coarse(const Curves& curves);

}  // namespace infodim::scaling
