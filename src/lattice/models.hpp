// The built-in models, and what is known of their transitions.
#pragma once

#include <cmath>

#include "lattice/settings.hpp"

namespace infodim::ising {

using lattice::Halves;
using lattice::Settings;
using lattice::Split;

inline constexpr double critical_temperature = 2.269185314213022;  // 2 / ln(1 + sqrt 2)

/// E = -sum of s s' over neighbours, with s = +1 or -1.
/// The cube's values are Monte Carlo's (Ferrenberg, Xu and Landau, 2018) and the bootstrap's (Kos et al., 2016).
inline lattice::Model model(int axes = 2) {
  return axes == 2 ? lattice::Model{"ising", 2, 2, critical_temperature, 1, false, {-1, 1}}
                   : lattice::Model{"ising", 2, 2, 4.511523, 0.62997, false, {-1, 1}};
}

}  // namespace infodim::ising

namespace infodim::potts {

/// E = -(the number of neighbours in the same state), with q states.
inline lattice::Model model(int q, int axes = 2) {
  lattice::Model potts{.name = "potts", .states = q, .unlike_cost = 1, .first_order = q > (axes == 2 ? 4 : 2)};
  if (q == 2) {  // The Ising model, at half its coupling.
    const lattice::Model same = ising::model(axes);
    potts.critical_temperature = *same.critical_temperature / 2;
    potts.nu = same.nu;
  } else if (axes == 2) {  // The square lattice is its own dual.
    potts.critical_temperature = 1 / std::log(1 + std::sqrt(q));
    if (q <= 4) potts.nu = q == 3 ? 5.0 / 6 : 2.0 / 3;
  }
  return potts;
}

}  // namespace infodim::potts
