// Computes a stored task again, keeps what a campaign throws away, and looks into that.
#pragma once

#include "verdict/encoder.hpp"

namespace infodim::report {

struct Inside {
  Record results;
  Dataset data;               ///< Without rows if the method draws no views.
  int rows_of_a_lattice = 1;  ///< More if the rows are slices; then the two views have the same sites.
  Weights weights;
  std::vector<verdict::Network> encoders;  ///< X's and Y's, if the method has any.
  std::vector<std::string> notes;
};

/// On the CPU. `task` holds a row's settings.
Inside recompute(const Values& task);

/// Of one view.
struct SharedModes {
  Points embedding;  ///< [rows][kz], as the encoder gives it.
  Points modes;      ///< Centred and turned, so that column k varies with the other view's column k alone.
  /// [leading modes][columns]: the root-mean-square change of a mode, in its standard deviations, when one site takes
  /// its value from another sample.
  Points importance;
};

/// X's and Y's. `inside` must have encoders.
std::array<SharedModes, 2> find_shared_modes(const Inside& inside);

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
