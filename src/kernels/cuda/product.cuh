// One tile of a matrix product on tensor cores, for any use of the sums, and the readers of its operands.
#pragma once

#include <mma.h>

#include <type_traits>

#include "kernels/cuda/runtime.cuh"

namespace infodim::kernels::cuda {

namespace wmma = nvcuda::wmma;

inline constexpr int tile_rows = 128, tile_columns = 64, tile_depth = 32;
inline constexpr int tile_threads = 256;  // Eight warps, each with 32 x 32 of the sums.

template <class Use, class Order>
using Operand = wmma::fragment<Use, 16, 16, 8, wmma::precision::tf32, Order>;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 8, float>;

/// Part of an operand on its way to shared memory. It waits in registers while the part before it is multiplied.
/// `span` is the tile's rows or columns; `along_depth` says that the operand's rows in memory run along the summed
/// index. A Reader has fetch(row, column), which only loads, and expand(fetched, column), which gives those four
/// entries.
template <int span, bool along_depth, class Reader>
class Stage {
  static constexpr int rows = along_depth ? span : tile_depth, columns = along_depth ? tile_depth : span;
  static constexpr int quads = rows * columns / 4 / tile_threads;

 public:
  /// The padding spreads a fragment's loads over all the banks.
  static constexpr int stride = columns + (along_depth ? 4 : 8), floats = rows * stride;

  __device__ void fetch(const Reader& reader, int first, int depth) {
#pragma unroll
    for (int i = 0; i < quads; ++i) {
      fetched_[i] = reader.fetch((along_depth ? first : depth) + row(i), (along_depth ? depth : first) + column());
    }
  }

  __device__ void store(float* shared) const {
#pragma unroll
    for (int i = 0; i < quads; ++i)
      quad_at(shared + row(i) * stride + column()) = Reader::expand(fetched_[i], column());
  }

  __device__ static int offset(int within_span, int depth) {
    return along_depth ? within_span * stride + depth : depth * stride + within_span;
  }

 private:
  __device__ static int row(int i) { return (i * tile_threads + threadIdx.x) / (columns / 4); }
  __device__ static int column() { return threadIdx.x % (columns / 4) * 4; }

  typename Reader::Fetched fetched_[quads];
};

inline constexpr int sums_stride = tile_columns + 8;

/// First the operands, then the sums.
struct TileMemory {
  float floats[tile_rows * sums_stride];
};

struct ProductSize {
  int rows, columns, depth;
  int first_depth = 0;  ///< Where the sum starts: a multiple of tile_depth.
};

inline unsigned tiles_of(int rows, int columns) { return parts(rows, tile_rows) * parts(columns, tile_columns); }

/// Sums tile blockIdx.x of A B. Beyond the depth, one of the readers must give zeros and the other finite numbers.
/// Then for every four sums in a row it calls finish(row, column, sums, prepare(row, column)). All the loading belongs
/// in `prepare`, so that several loads are in flight at once.
template <bool a_along_depth, bool b_along_depth, class A, class B, class Prepare, class Finish>
__device__ void multiply_tile(ProductSize size, const A& a, const B& b, Prepare prepare, Finish finish) {
  const unsigned tiles_across = parts(size.columns, tile_columns);
  const int first_row = blockIdx.x / tiles_across * tile_rows, first_column = blockIdx.x % tiles_across * tile_columns;
  if (first_row >= size.rows) return;  // The two sides may differ in size.
  const int warp = threadIdx.x / warp_threads, warp_row = warp / 2 * 32, warp_column = warp % 2 * 32;
  const bool warp_has_work = first_row + warp_row < size.rows && first_column + warp_column < size.columns;

  using StageA = Stage<tile_rows, a_along_depth, A>;
  using StageB = Stage<tile_columns, b_along_depth, B>;
  static_assert(sizeof(float) * (StageA::floats + StageB::floats) <= sizeof(TileMemory));
  float* shared = shared_memory<TileMemory>().floats;
  float *shared_a = shared, *shared_b = shared + StageA::floats;
  StageA stage_a;
  StageB stage_b;
  stage_a.fetch(a, first_row, size.first_depth);
  stage_b.fetch(b, first_column, size.first_depth);
  Sums sums[2][2];
#pragma unroll
  for (int i = 0; i < 4; ++i) wmma::fill_fragment(sums[i / 2][i % 2], 0.0F);

  for (int depth = size.first_depth; depth < size.depth; depth += tile_depth) {
    stage_a.store(shared_a);
    stage_b.store(shared_b);
    __syncthreads();
    if (depth + tile_depth < size.depth) {
      stage_a.fetch(a, first_row, depth + tile_depth);
      stage_b.fetch(b, first_column, depth + tile_depth);
    }
    if (warp_has_work) {
#pragma unroll
      for (int k = 0; k < tile_depth; k += 8) {
        Operand<wmma::matrix_a, std::conditional_t<a_along_depth, wmma::row_major, wmma::col_major>> left[2];
        Operand<wmma::matrix_b, std::conditional_t<b_along_depth, wmma::col_major, wmma::row_major>> right[2];
#pragma unroll
        for (int i = 0; i < 2; ++i) {
          wmma::load_matrix_sync(left[i], shared_a + StageA::offset(warp_row + 16 * i, k), StageA::stride);
          wmma::load_matrix_sync(right[i], shared_b + StageB::offset(warp_column + 16 * i, k), StageB::stride);
        }
#pragma unroll
        for (int i = 0; i < 4; ++i) wmma::mma_sync(sums[i / 2][i % 2], left[i / 2], right[i % 2], sums[i / 2][i % 2]);
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < 4; ++i) {
    float* corner = shared + (warp_row + i / 2 * 16) * sums_stride + warp_column + i % 2 * 16;
    wmma::store_matrix_sync(corner, sums[i / 2][i % 2], sums_stride, wmma::mem_row_major);
  }
  __syncthreads();

  constexpr int rows_at_once = tile_threads * 4 / tile_columns, in_flight = 4;
  const int within = threadIdx.x % (tile_columns / 4) * 4, column = first_column + within;
  if (column >= size.columns) return;
  for (int top = threadIdx.x / (tile_columns / 4); top < tile_rows; top += in_flight * rows_at_once) {
    decltype(prepare(0, 0)) prepared[in_flight] = {};
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const int row = first_row + top + i * rows_at_once;
      if (row < size.rows) prepared[i] = prepare(row, column);
    }
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      const int row = top + i * rows_at_once;
      if (first_row + row >= size.rows) continue;
      finish(first_row + row, column, quad_at(shared + row * sums_stride + within), prepared[i]);
    }
  }
}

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
