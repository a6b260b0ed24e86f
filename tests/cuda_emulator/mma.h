// Stands in for CUDA's warp matrix functions. CUDA leaves open which lane holds which entry; here the first holds all.
#pragma once

#include <bit>
#include <type_traits>

#include "cuda_runtime.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major };
namespace precision {
struct tf32;
}

template <class Use, int m, int n, int k, class Entry, class Order = void>
struct fragment {
  static constexpr int rows = std::is_same_v<Use, matrix_b> ? k : m, columns = std::is_same_v<Use, matrix_a> ? k : n;
  float at[rows][columns];
};

inline bool holds_fragments() { return threadIdx.x % 32 == 0; }

/// Keeps ten bits of the fraction, after adding `rounding` to the rest.
inline float shortened(float value, uint32_t rounding) {
  if (!emulator::behaviour.tf32 || !std::isfinite(value)) return value;
  return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + rounding) & 0xFFFFE000);
}

inline float __float_to_tf32(float value) { return shortened(value, 0x1000); }

inline void require_aligned(const float* corner, unsigned stride) {
  emulator::require(reinterpret_cast<uintptr_t>(corner) % 32 == 0 && stride % 4 == 0,
                    "a fragment starts at a multiple of 32 bytes, and its stride is a multiple of 16");
}

template <class Fragment>
void fill_fragment(Fragment& to, float value) {
  if (holds_fragments()) std::fill_n(&to.at[0][0], to.rows * to.columns, value);
}

template <class Use, int m, int n, int k, class Order>
void load_matrix_sync(fragment<Use, m, n, k, precision::tf32, Order>& to, const float* corner, unsigned stride) {
  if (!holds_fragments()) return;
  require_aligned(corner, stride);
  for (int i = 0; i < to.rows; ++i) {
    for (int j = 0; j < to.columns; ++j) {
      to.at[i][j] = shortened(corner[std::is_same_v<Order, row_major> ? i * stride + j : j * stride + i], 0);
    }
  }
}

template <class Sums>
void store_matrix_sync(float* corner, const Sums& from, unsigned stride, layout_t) {
  if (!holds_fragments()) return;
  require_aligned(corner, stride);
  for (int i = 0; i < from.rows; ++i) std::copy_n(from.at[i], from.columns, corner + i * stride);
}

template <class Sums, class A, class B>
void mma_sync(Sums& result, const A& a, const B& b, const Sums& start) {
  if (!holds_fragments()) return;
  for (int i = 0; i < a.rows; ++i) {
    float row[Sums::columns];
    std::copy_n(start.at[i], b.columns, row);
    for (int k = emulator::behaviour.products_drop_a_term ? 1 : 0; k < a.columns; ++k) {
#pragma GCC unroll 16
      for (int j = 0; j < b.columns; ++j) row[j] += a.at[i][k] * b.at[k][j];
    }
    std::copy_n(row, b.columns, result.at[i]);
  }
}

}  // namespace nvcuda::wmma
