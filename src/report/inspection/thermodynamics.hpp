// Each sample's magnetisation and energy, and how alike successive samples are.
#pragma once

#include "report/inspection/recompute.hpp"

namespace infodim::report {

struct Thermodynamics {
  std::vector<double> magnetisations, energies;  ///< By row, per site. Empty unless the samples are lattices.
  /// By lag, from 0, in lattices that were kept: of the absolute magnetisation, and of the energy.
  std::vector<double> magnetisation_memory, energy_memory;
  size_t lattices = 0;
};

/// A simulated lattice has its own. For a file, and for the slice that is X, they are those of a ferromagnet with
/// periodic bonds, on the sites that the views hold.
Thermodynamics measure_thermodynamics(const Values& task, const Inside& inside);

}  // namespace infodim::report
