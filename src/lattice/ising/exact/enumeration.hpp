// Exact averages over every configuration of a small lattice.
#pragma once

#include "lattice/ising/exact/kaufman.hpp"
#include "lattice/models.hpp"

namespace infodim::ising {

inline constexpr int largest_enumerated = 5;

struct Enumeration {
  double mi_bits = 0;
  Thermodynamics thermodynamics;
  double abs_m = 0, m2 = 0;   ///< The means of |m| and m^2, where m is the magnetisation per site.
  double susceptibility = 0;  ///< L^2 Var(|m|) / T.
  double binder = 0;          ///< 1 - <m^4> / (3 <m^2>^2).
};

/// For L from 3 to largest_enumerated, and any T >= 0.
Enumeration enumerate(int L, double T, Split split);

}  // namespace infodim::ising
