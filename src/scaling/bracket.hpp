// Where the critical point lies, from the curves alone and before any fit; or else which way to look.
#pragma once

#include <optional>

#include "scaling/curves.hpp"

namespace infodim::scaling {

/// Where Tc is, against the grid. It is `wider` if the data cannot tell.
enum class Look { inside, lower, higher, wider };

/// Empty for `inside`.
inline const char* name_of(Look look) { return std::array{"", "lower", "higher", "wider"}[static_cast<size_t>(look)]; }

struct Location {
  double low = undefined, high = undefined;
  Look look = Look::inside;  ///< An end that the data do not bound is a guess.

  double middle() const { return (low + high) / 2; }
};

/// Tc lies where the largest size's curve changes. If the sizes' curves `cross` there, a larger size is further along
/// that change above Tc and less far below it, which narrows the range. `curves` must not be empty.
Location locate(const Curves& curves, bool cross);

/// Whether the largest size's curve makes over 40% of its change in one step, so that its shape is unknown.
bool is_coarse(const Curves& curves);

struct GapCrossing {
  std::optional<Point> point;  ///< Roughly, with the logarithm of the gap there.
  Look look = Look::inside;
  bool is_ordered = false;  ///< If Tc is lower or higher: whether the grid lies in an ordered phase.
};

/// The logarithm of each gap that is clearly above zero. Sizes without one are left out.
Curves logarithms_of(const Curves& gaps);

/// The clearest crossing of any two sizes. A larger lattice has the smaller gap in an ordered phase, and the larger one
/// in a disordered phase.
GapCrossing find_gap_crossing(const Curves& gaps);

}  // namespace infodim::scaling
