#include "kernels/cuda/readers.cuh"
#include "kernels/cuda/views.hpp"

namespace infodim::kernels::cuda {
namespace {

constexpr unsigned threads = 256;
constexpr int noise_lanes = 16, noise_columns = 4 * noise_lanes;  // A quad of normals goes to every 16th column.

__global__ void project_entry(DeviceMatrix from, const float* weights, Projection projection, DeviceMatrix to) {
  const size_t stride = padded(to.columns), row = thread_in_grid() / stride, column = thread_in_grid() % stride;
  if (row >= to.rows) return;
  const float* inputs = from.entries + row * padded(from.columns);
  float sum = 0;
  for (int k = 0; k < from.columns; ++k) sum += inputs[k] * weights[k * stride + column];
  if (projection == Projection::softplus_bend) sum = fabsf(sum) / 2 + log1pf(expm1f(-fabsf(sum)) / 2);
  to.entries[thread_in_grid()] = sum;
}

__global__ void __launch_bounds__(tile_threads, 2)
    product_tile(DeviceMatrix from, const float* weights, DeviceMatrix to) {
  const size_t stride = padded(to.columns);
  multiply_tile<true, false>(
      {to.rows, to.columns, from.columns}, Reals{from.entries, size_t(padded(from.columns)), {to.rows}, from.columns},
      Reals{weights, stride, {from.columns}, to.columns},
      [&](size_t row, int column) { return quad_at(to.entries + row * stride + column); },
      [&](size_t row, int column, Quad sums, const Quad& before) {
#pragma unroll
        for (int i = 0; i < 4; ++i) sums.at[i] += before.at[i];
        quad_at(to.entries + row * stride + column) = sums;
      });
}

__host__ __device__ unsigned quads_in_row(const DeviceMatrix& view) {
  return parts(view.columns, noise_columns) * noise_lanes;
}

__global__ void finish_quad(Finish finish, DeviceMatrix view) {
  const size_t row = thread_in_grid() / quads_in_row(view);
  const unsigned quad = thread_in_grid() % quads_in_row(view);
  if (row >= view.rows) return;
  const NormalQuad normals =
      finish.noise_deviation > 0 ? normal_quad(finish.noise_key, quad, finish.first_row + row) : NormalQuad{};
  float* entries = view.entries + row * padded(view.columns);
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const int column = quad / noise_lanes * noise_columns + k * noise_lanes + quad % noise_lanes;
    if (column >= view.columns) continue;
    entries[column] =
        (entries[column] + finish.shifts[column] + finish.noise_deviation * normals.value[k]) * finish.scales[column];
  }
}

}  // namespace

void project(const DeviceMatrix& from, const float* weights, Projection projection, const DeviceMatrix& to) {
  launch(project_entry, {"mapping latent vectors", parts(size_t(to.rows) * padded(to.columns), threads), threads}, from,
         weights, projection, to);
}

void add_product(const DeviceMatrix& from, const float* weights, const DeviceMatrix& to) {
  launch(product_tile, {"applying the teacher", tiles_of(to.rows, to.columns), tile_threads, sizeof(TileMemory)}, from,
         weights, to);
}

void finish_view(const Finish& finish, const DeviceMatrix& view) {
  launch(finish_quad, {"adding noise", parts(size_t(view.rows) * quads_in_row(view), threads), threads}, finish, view);
}

}  // namespace infodim::kernels::cuda
