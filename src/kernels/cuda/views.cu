#include "kernels/cuda/runtime.cuh"
#include "kernels/cuda/views.hpp"

namespace infodim::kernels::cuda {
namespace {

constexpr unsigned threads = 256;

/// A thread for each cell: one float, or 32 bits.
__global__ void gather(Cut cut, DeviceView whole, const int* columns, int first, int count, DeviceView view) {
  const size_t row = first + thread_in_grid() / stride(view);
  if (row >= first + count) return;
  const int cell = static_cast<int>(thread_in_grid() % stride(view));
  const Symmetry symmetry = draw_symmetry(cut.group, cut.symmetry_key, row);
  const uint32_t* stored = whole.cells + row * stride(whole);
  const auto seen = [&](int column) {
    const int moved = moved_column(cut.group, symmetry, columns[column]);
    const float value = !whole.binary                                   ? reinterpret_cast<const float*>(stored)[moved]
                        : (stored[moved / 32] >> (moved % 32) & 1) != 0 ? 1.0F
                                                                        : -1.0F;
    return symmetry.negated ? -value : value;
  };
  uint32_t* to = view.cells + row * stride(view) + cell;
  if (view.binary) {
    uint32_t bits = 0;
    for (int bit = 0; bit < 32 && 32 * cell + bit < view.width; ++bit)
      bits |= uint32_t{seen(32 * cell + bit) > 0} << bit;
    *to = bits;
    return;
  }
  float value = cell < view.width ? cut.scale * seen(cell) : 0;
  if (cell < view.width && cut.noise_scale > 0)
    value += cut.noise_scale * normal_quad(cut.noise_key, columns[cell] / 4, row).value[columns[cell] % 4];
  *reinterpret_cast<float*>(to) = value;
}

}  // namespace

void cut_view(const Cut& cut, const DeviceView& whole, const int* columns, int first, int count,
              const DeviceView& view) {
  launch(gather, {"cutting a view", parts(count * stride(view), threads), threads}, cut, whole, columns, first, count,
         view);
}

}  // namespace infodim::kernels::cuda
