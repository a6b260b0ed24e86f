// The CPU kernels' matrix: panels of 16 columns, one cache line to a row, so that every kernel reads in sequence.
#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>

namespace infodim::kernels::cpu {

inline constexpr int panel_width = 16;

constexpr int round_up(int count, int multiple) { return (count + multiple - 1) / multiple * multiple; }

/// A matrix's layout by value, which a kernel's stores cannot be thought to change.
template <class Float>
struct Panels {
  Float* data;
  size_t stride;  ///< In floats, from one panel to the next.

  size_t index(size_t row, size_t column) const {
    return column / panel_width * stride + row * panel_width + column % panel_width;
  }
  Float* at(size_t row, size_t column) const { return data + index(row, column); }
};

/// Starts as zeros. Rows are padded to a multiple of 64 and columns of 32, so kernels need no remainder loops.
class Matrix {
 public:
  Matrix(int rows, int columns);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  int padded_columns() const { return round_up(columns_, 2 * panel_width); }

  /// The spare line keeps panels from falling on the same cache sets.
  size_t stride() const { return (round_up(rows_, 64) + size_t{1}) * panel_width; }
  Panels<float> panels() { return {data_.data(), stride()}; }
  Panels<const float> panels() const { return {data_.data(), stride()}; }
  float* at(size_t row, size_t column) { return panels().at(row, column); }
  const float* at(size_t row, size_t column) const { return panels().at(row, column); }
  float& operator()(size_t row, size_t column) { return *at(row, column); }
  float operator()(size_t row, size_t column) const { return *at(row, column); }

  // To and from plain row-major floats.
  void read_row(int row, const float* source);
  void read_from(const float* source);
  void write_to(float* target, int row_count) const;

  /// Copies rows of a matrix of the same width, from its row `from` on, to here from row `to` on.
  void paste(const Matrix& source, int from, int row_count, int to);

  /// Calls visit(row, column) for the first rows and columns, in the order in which they lie.
  static void for_each(int rows, int columns, const auto& visit) {
    for (int first = 0; first < columns; first += panel_width) {
      const int last = first + panel_width < columns ? first + panel_width : columns;
      for (int row = 0; row < rows; ++row) {
        for (int column = first; column < last; ++column) visit(row, column);
      }
    }
  }

 private:
  int rows_, columns_;
  hwy::AlignedVector<float> data_;
};

/// Weights, with Adam's two moments.
struct Parameter {
  Parameter(int rows, int columns) : value(rows, columns), mean(rows, columns), variance(rows, columns) {}
  Matrix value, mean, variance;
};

/// While one lives, this thread treats denormal numbers as zero. Adam's moments for a dead unit decay into them, and
/// x86 cores take a hundred cycles over each.
class FlushDenormals {
 public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  [[maybe_unused]] unsigned before_ = 0;
};

}  // namespace infodim::kernels::cpu
