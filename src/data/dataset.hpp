// Two views of the same samples, split into training and held-out rows.
#pragma once

#include <cstdint>
#include <vector>

#include "base/philox.hpp"
#include "base/value.hpp"

namespace infodim {

struct Shape {
  int rows = 0;  ///< Held-out ones included.
  int x_width = 0, y_width = 0;
  bool binary = false;  ///< Whether every entry is +1 or -1.
};

/// A rows x width matrix, of which exactly one form is filled.
struct View {
  int rows = 0, width = 0;
  std::vector<uint64_t> bits;  ///< [rows][words()]. Column c is bit c % 64 of word c / 64; set means +1, clear -1.
  std::vector<float> reals;    ///< [rows][width].

  bool binary() const { return reals.empty(); }
  int words() const { return (width + 63) / 64; }
  float at(size_t row, int column) const {
    if (!binary()) return reals[row * width + column];
    return (bits[row * words() + column / 64] >> (column % 64) & 1) != 0 ? 1.0F : -1.0F;
  }
};

/// The half-open range [first, first + count).
struct Rows {
  int first = 0, count = 0;
};

struct Dataset {
  View x, y;
  int train_rows = 0;  ///< The first rows train; the rest are held out.
  Key origin;          ///< Estimators derive their random streams from it, so each seed and each point has its own.
  Values observables;  ///< What the source measured on the way.

  Rows training() const { return {0, train_rows}; }
  Rows held_out() const { return {train_rows, x.rows - train_rows}; }
};

}  // namespace infodim
