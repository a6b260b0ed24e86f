// Long lattices, as a stream of the slices across them.
#pragma once

#include "data/dataset.hpp"

namespace infodim {

struct SliceShape {
  int side = 0;      ///< L.
  int sites = 0;     ///< In a slice: L in a row, and L x L in a layer.
  int channels = 1;  ///< The adjacent columns that a site takes.
  bool binary = false;
  int length = 0;  ///< Slices in a lattice. Its two ends need not be neighbours.
  int lattices = 0;
  int distance = 0;  ///< From X to Y.

  int columns() const { return sites * channels; }

  /// Of the views that paired() gives. Throws BadSetting if the lattice is too short for the distance.
  Shape of_pairs() const;
};

struct Slices {
  SliceShape shape;
  Key origin;
  /// A row for each slice of the lattices from `first` to before `end`. Each lattice is read at most once. Successive
  /// lattices may be somewhat alike.
  std::function<View(int first, int end)> read;
  /// Reads should end at multiples of this, if they can. The slices are then the same however they are divided.
  int together = 1;
  /// Of the lattices read so far.
  std::function<Values()> observables = [] { return Values(); };
};

/// Copies `count` bits, from bit `first` on, to clear bits from `place` on.
inline void add_bits(const uint64_t* from, unsigned first, unsigned count, uint64_t* to, unsigned place) {
  while (count > 0) {
    const unsigned run = std::min(count, 64 - std::max(first % 64, place % 64));
    to[place / 64] |= (from[first / 64] >> (first % 64) & ~uint64_t{0} >> (64 - run)) << (place % 64);
    first += run;
    place += run;
    count -= run;
  }
}

/// Whether the two ends of a row differ otherwise than neighbours do, along any axis of these slices.
bool has_open_edges(const View& slices, const SliceShape& shape);

/// Every slice that has a partner as X, and that partner as Y. The last `held_out` rows are whole lattices.
Dataset paired(const Slices& slices, int held_out);

}  // namespace infodim
