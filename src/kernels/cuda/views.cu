#include "kernels/cuda/runtime.cuh"
#include "kernels/cuda/views.hpp"

namespace infodim::kernels::cuda {
namespace {

constexpr unsigned threads = 256;

__device__ uint32_t is_up(const Cut& cut, size_t row, unsigned site) {
  return cut.spins[row * cut.words + site / 64] >> (site % 64) & 1;
}

__global__ void gather_bits(Cut cut, DeviceView view) {
  const size_t cell = thread_in_grid(), row = cell / stride(view);
  if (row >= view.rows) return;
  const int first = 32 * static_cast<int>(cell % stride(view));
  uint32_t bits = 0;
  for (int bit = 0; bit < 32 && first + bit < view.width; ++bit) bits |= is_up(cut, row, cut.sites[first + bit]) << bit;
  view.cells[cell] = bits;
}

__global__ void gather_noisy(Cut cut, float scale, float noise_scale, Key key, DeviceView view) {
  const size_t cell = thread_in_grid(), row = cell / stride(view), column = cell % stride(view);
  if (row >= view.rows) return;
  float value = 0;
  if (column < view.width) {
    const unsigned site = cut.sites[column];
    value =
        (is_up(cut, row, site) != 0 ? scale : -scale) + noise_scale * normal_quad(key, site / 4, row).value[site % 4];
  }
  reinterpret_cast<float*>(view.cells)[cell] = value;
}

Launch over_cells(const DeviceView& view) {
  return {"cutting a view", parts(view.rows * stride(view), threads), threads};
}

}  // namespace

void cut_spins(const Cut& cut, const DeviceView& view) { launch(gather_bits, over_cells(view), cut, view); }

void cut_noisy_spins(const Cut& cut, float scale, float noise_scale, Key key, const DeviceView& view) {
  launch(gather_noisy, over_cells(view), cut, scale, noise_scale, key, view);
}

}  // namespace infodim::kernels::cuda
