// The built-in models, and what is known of their transitions.
#pragma once

#include "lattice/settings.hpp"

namespace infodim::ising {

using lattice::Halves;
using lattice::Settings;
using lattice::Split;

inline constexpr double critical_temperature = 2.269185314213022;  // 2 / ln(1 + sqrt 2)

/// E = -sum of s s' over neighbours, with s = +1 or -1.
/// The cube's values are Monte Carlo's (Ferrenberg, Xu and Landau, 2018) and the bootstrap's (Kos et al., 2016).
constexpr lattice::Model model(int axes = 2) {
  return axes == 2 ? lattice::Model{"ising", 2, 2, critical_temperature, 1}
                   : lattice::Model{"ising", 2, 2, 4.511523, 0.62997};
}

}  // namespace infodim::ising

namespace infodim::potts {

/// E = -(the number of neighbours in the same state), with q states.
lattice::Model model(int q, int axes = 2);

}  // namespace infodim::potts
