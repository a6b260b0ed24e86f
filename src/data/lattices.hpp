// Whole configurations of a lattice, and the two views that are cut from them, through a random symmetry for each row.
#pragma once

#include <span>

#include "data/dataset.hpp"
#include "kernels/symmetry.hpp"
#include "lattice/settings.hpp"

namespace infodim {

struct Cutting {
  kernels::SymmetryGroup group;
  double noise = 0;
  Key origin;

  bool has_symmetries() const { return group.translates; }

  /// Round 0 is the configurations as they were drawn. Each later one has its own symmetries and noise.
  kernels::Cut of_round(uint32_t round) const;
};

struct Lattices {
  /// `settings` give the geometry, the symmetries and the noise. Channels of bits are states, and others components.
  Lattices(View configurations, bool binary, const lattice::Settings& settings, Key origin);

  View whole;  ///< A row for each configuration. It has no cells if they are on a GPU alone.
  Cutting cutting;
  lattice::Halves columns;
};

/// Of the views of so many configurations. Throws BadSetting if the settings leave a view empty.
Shape shape_of_cuts(const lattice::Settings& settings, int rows, int channels, bool binary);

/// Round 0. It keeps the lattices only if they have symmetries.
Dataset cut_views(Lattices lattices, int held_out);

/// Replaces these rows of both views by those of another round, from data.lattices.
void cut_anew(Dataset& data, Rows rows, uint32_t round);

/// Scales one row of values and adds the noise of its columns, as kernels::Cut describes.
void add_noise(const kernels::Cut& cut, uint32_t row, std::span<const int> columns, float* values);

}  // namespace infodim
