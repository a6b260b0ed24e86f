// How a quantity that is the same for all sizes at a critical point flows with the size elsewhere. Near a continuous
// transition the flow is 1/nu times the distance from the critical value, and in a critical phase it vanishes.
#pragma once

#include "scaling/curves.hpp"

namespace infodim::scaling {

struct Flow {
  double control;
  double size, level;  ///< The largest size that was measured there, and its value.
  Measured slope;      ///< Against ln L, over the sizes down to a quarter of that one.

  /// 1 or -1 if the slope is clearly beyond `least` in that direction, and else 0.
  int sign(double least) const;
};

/// By rising control, wherever two sizes can be compared. An infinite value stands for one too large to measure: in the
/// largest size it gives the slope 1, and in others it is passed over.
std::vector<Flow> flows_of(const Curves& curves);

/// The longest stretch over which the level changes with the control but not with the size. Empty if there is none.
std::span<const Flow> critical_stretch(std::span<const Flow> flows);

}  // namespace infodim::scaling
