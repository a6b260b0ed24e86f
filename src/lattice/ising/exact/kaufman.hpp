// The thermodynamics of the finite torus in closed form (Kaufman, 1949).
#pragma once

namespace infodim::ising {

struct Thermodynamics {
  double ln_z = 0;           ///< Infinite at T = 0.
  double energy = 0;         ///< Per site.
  double specific_heat = 0;  ///< Per site: Var(E) / (T L)^2.
};

/// For any L >= 3 and T >= 0.
Thermodynamics kaufman(int L, double T);

}  // namespace infodim::ising
