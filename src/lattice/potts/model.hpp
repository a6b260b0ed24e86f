// The Potts model: E = -(the number of neighbours in the same state), with q states.
#pragma once

#include "lattice/settings.hpp"

namespace infodim::potts {

struct Settings {
  int q = 3;

  static const Declarations<Settings>& declared();
};

lattice::Model model(int q, int axes = 2);

}  // namespace infodim::potts
