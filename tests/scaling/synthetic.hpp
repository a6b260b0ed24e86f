// Tables whose answer is known.
#pragma once

#include <cmath>

#include "scaling/curves.hpp"

namespace infodim::testing {

/// y(L, T) plus normal noise, for L = 8, 16, 32, 64 and 41 temperatures from 1.8 to 2.2.
template <class Law>
scaling::Curves synthetic(Law law, double noise, int seed) {
  Random random(origin_of({{"seed", static_cast<double>(seed)}}));
  scaling::Curves curves;
  for (const double size : {8, 16, 32, 64}) {
    curves.push_back({size});
    for (int i = 0; i <= 40; ++i) {
      const double control = 1.8 + 0.01 * i;
      curves.back().points.push_back({control, law(size, control) + noise * random.normal(), noise});
    }
  }
  return curves;
}

/// Tc = 2, nu = 1, exponent 0.
inline double step(double size, double control) { return std::tanh((control - 2) * size / 4); }

}  // namespace infodim::testing
