#include "kernels/cuda/group.hpp"
#include "kernels/cuda/runtime.cuh"

namespace infodim::kernels::cuda {
namespace {

__global__ void sum_entry(Group group, LayerPair embeddings, int rows, bool afresh) {
  const int slot = group.slots[blockIdx.z];
  const size_t entry = thread_in_grid(), kz = embeddings.x.outputs;
  if (entry >= kz * kz) return;
  const float* xs = of_slot(group.outputs, slot) + embeddings.x.column + entry / kz;
  const float* ys = of_slot(group.outputs, slot) + embeddings.y.column + entry % kz;
  Moments moments = afresh ? Moments{0, 0, 0, xs[0], ys[0]} : of_slot(group.moments, slot)[entry];
#pragma unroll 8
  for (int row = 0; row < rows; ++row) {
    const size_t offset = size_t(row) * group.columns;
    const double x = double{xs[offset]} - moments.x_first, y = double{ys[offset]} - moments.y_first;
    moments.products += x * y;
    moments.x_sum += x;
    moments.y_sum += y;
  }
  of_slot(group.moments, slot)[entry] = moments;
}

}  // namespace

void add_moments(const Group& group, const LayerPair& embeddings, int rows, bool afresh) {
  const dim3 blocks(parts(group.moments.count, 128), 1, group.count);
  launch(sum_entry, {"summing the covariance", blocks, 128}, group, embeddings, rows, afresh);
}

}  // namespace infodim::kernels::cuda
