// Whether the sizes' curves of the first gap cross inside the grid, and if not, which way to look.
#pragma once

#include <optional>
#include <string>

#include "scaling/curves.hpp"

namespace infodim::scaling {

struct Bracket {
  std::optional<Point> crossing;  ///< Roughly, with the logarithm of the gap there.
  std::string look;               ///< Without one: "lower", "higher", or "wider" if the data cannot tell.
  std::string reason;
};

/// The logarithm of each gap that is clearly above zero. Sizes without one are left out.
Curves logarithms_of(const Curves& gaps);

/// A larger lattice has the smaller gap in an ordered phase, and the larger one in a disordered phase.
Bracket find_bracket(const Curves& gaps);

}  // namespace infodim::scaling
