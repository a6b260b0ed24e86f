// What multiply_tile() reads its operands through.
#pragma once

#include "kernels/cuda/product.cuh"

namespace infodim::kernels::cuda {

/// Rows in turn, or those that `order` lists.
struct RowChoice {
  int count, first = 0;
  const int* order = nullptr;

  __device__ size_t operator[](int row) const { return order ? order[first + row] : first + row; }
};

/// Reads a matrix of floats, and zeros beyond it.
struct Reals {
  using Fetched = Quad;
  const float* entries;
  size_t stride;
  RowChoice rows;
  int columns;

  __device__ Quad fetch(int row, int column) const {
    return row < rows.count && column < columns ? quad_at(entries + rows[row] * stride + column) : Quad{};
  }
  __device__ static Quad expand(Quad quad, int /*column*/) {
#pragma unroll
    for (float& entry : quad.at) entry = wmma::__float_to_tf32(entry);
    return quad;
  }
};

/// Reads a matrix of bits as +1 and -1, and -1 beyond it.
struct Signs {
  using Fetched = uint32_t;
  const uint32_t* bits;
  size_t stride;
  RowChoice rows;
  int columns;

  __device__ uint32_t fetch(int row, int column) const {
    return row < rows.count && column < columns ? bits[rows[row] * stride + column / 32] : 0;
  }
  __device__ static Quad expand(uint32_t word, int column) {
    Quad quad;
#pragma unroll
    for (int i = 0; i < 4; ++i) quad.at[i] = (word >> (column % 32 + i) & 1) != 0 ? 1.0F : -1.0F;
    return quad;
  }
};

}  // namespace infodim::kernels::cuda
