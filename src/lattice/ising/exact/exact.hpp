// The true information between the views of the noiseless lattice: enumerated where that is possible, and otherwise
// averaged over samples whose own values are exact.
#pragma once

#include "base/value.hpp"
#include "lattice/models.hpp"

namespace infodim::ising {

struct Thermodynamics {
  double ln_z = 0;           ///< Infinite at T = 0.
  double energy = 0;         ///< Per site.
  double specific_heat = 0;  ///< Per site: Var(E) / (T L)^2.
};

/// Of the finite torus, in closed form (Kaufman, 1949), for any L >= 3 and T >= 0.
Thermodynamics kaufman(int L, double T);

inline constexpr int largest_enumerated = 5;

struct Enumeration {
  double mi_bits = 0;
  Thermodynamics thermodynamics;
  double abs_m = 0, m2 = 0;   ///< The means of |m| and m^2, where m is the magnetisation per site.
  double susceptibility = 0;  ///< L^2 Var(|m|) / T.
  double binder = 0;          ///< 1 - <m^4> / (3 <m^2>^2).
};

/// Averages over every configuration, for L from 3 to largest_enumerated, and any T >= 0.
Enumeration enumerate(int L, double T, Split split);

struct Exact {
  double mi_bits = 0;
  double mi_error_bits = 0;  ///< The standard error; 0 where the information needed no samples.
  /// Of observable_columns(). The energy and the specific heat are exact, and so are the rest if enumerated.
  Values observables;
};

struct ExactCost {
  double seconds = 0;  ///< Roughly, on one core.
  double bytes = 0;
};

/// Throws BadSetting if no exact method covers these settings.
ExactCost exact_cost(const Settings& settings);

/// Reads L, T, split and N alone.
Exact exact(const Settings& settings, double seed);

}  // namespace infodim::ising
