// Strips or snapshots of a lattice, as a stream of the slices across them.
#pragma once

#include "data/dataset.hpp"

namespace infodim {

/// A lattice is a strip if it is at least so many times as long as it is wide.
inline constexpr int least_strip_aspect = 4;

enum class Holds { values, angles };

struct SliceShape {
  int side = 0;      ///< L.
  int sites = 0;     ///< In a slice: L in a row, and L x L in a layer.
  int channels = 1;  ///< The adjacent columns that a site takes.
  bool binary = false;
  int length = 0;  ///< Slices in a lattice. Its two ends need not be neighbours.
  int lattices = 0;
  int distance = 0;             ///< From X to Y.
  Holds holds = Holds::values;  ///< An angle takes two channels, its cosine and its sine.
  double unit = 1;              ///< Of real numbers: what 1 stands for.
  std::vector<double> labels;   ///< Of the states, if they are not 0, 1, 2 and so on.

  int columns() const { return sites * channels; }
  double label(size_t state) const { return labels.empty() ? state : labels[state]; }
  /// Of the state that a site's channels show.
  double label_at(const float* site) const {
    return label(channels == 1 ? *site > 0 : std::max_element(site, site + channels) - site);
  }
  /// Of all the lattices, in memory.
  double bytes() const { return 1.0 * lattices * length * (binary ? 16 + columns() / 4.0 : 4.25 * columns()); }
  /// Of a lattice, the fastest axis first.
  std::vector<int> extents() const {
    return sites == side ? std::vector{side, length} : std::vector{side, sites / side, length};
  }
  bool is_strip() const { return length >= least_strip_aspect * side && (sites == side || sites == side * side); }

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

/// Empty unless the task's default distance is rounded in a way that its results feel.
std::string rounding_caution(const SliceShape& shape, const Values& task);

struct Steps {
  double mean_square = 0;       ///< Of the difference between neighbours, summed over the channels.
  bool has_open_edges = false;  ///< Whether the two ends of an axis differ otherwise than neighbours do.
};

/// Of a view whose rows have these extents, the fastest first.
Steps steps_of(const View& rows, const std::vector<int>& extents, int channels);

/// How a lattice of rows departs from the symmetry of a square: its two axes differ, or its two diagonals do.
enum class Skew { square, stretched, sheared };

/// From the steps between neighbours, in slices that hold whole lattices.
Skew skew_of(const View& slices, const SliceShape& shape);

/// Every slice that has a partner as X, and that partner as Y. The last `held_out` rows are whole lattices.
Dataset paired(const Slices& slices, int held_out);

}  // namespace infodim
