#include "kernels/cpu/matrix.hpp"

#include <algorithm>
#include <cstring>

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace infodim::kernels::cpu {

namespace {

/// A copy of constant length is a few instructions, and any other is a call.
void copy_in_panel(const float* from, int columns_left, float* to) {
  if (columns_left >= panel_width) return void(std::memcpy(to, from, panel_width * sizeof(float)));
  std::copy_n(from, columns_left, to);
}

}  // namespace

Matrix::Matrix(int rows, int columns)
    : rows_(rows), columns_(columns), data_(padded_columns() / panel_width * stride()) {}

void Matrix::read_row(int row, const float* source) {
  for (int column = 0; column < columns_; column += panel_width) {
    copy_in_panel(source + column, columns_ - column, at(row, column));
  }
}

void Matrix::read_from(const float* source) {
  for (size_t row = 0; row < rows_; ++row) read_row(row, source + row * columns_);
}

void Matrix::write_to(float* target, int row_count) const {
  for (size_t row = 0; row < row_count; ++row) {
    for (int column = 0; column < columns_; column += panel_width) {
      copy_in_panel(at(row, column), columns_ - column, target + row * columns_ + column);
    }
  }
}

void Matrix::paste(const Matrix& source, int from, int row_count, int to) {
  for (int column = 0; column < columns_; column += panel_width) {
    std::copy_n(source.at(from, column), row_count * panel_width, at(to, column));
  }
}

#ifdef __SSE2__
FlushDenormals::FlushDenormals() : before_(_mm_getcsr()) {
  _mm_setcsr(before_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
}
FlushDenormals::~FlushDenormals() { _mm_setcsr(before_); }
#else
FlushDenormals::FlushDenormals() = default;
FlushDenormals::~FlushDenormals() = default;
#endif

}  // namespace infodim::kernels::cpu
