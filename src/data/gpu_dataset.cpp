#include "data/gpu_dataset.hpp"

#include <algorithm>

#include "kernels/cuda/memory.hpp"

namespace infodim {
namespace {

namespace cuda = kernels::cuda;

void upload(const View& from, const cuda::DeviceView& to) {
  if (from.binary()) {
    return cuda::copy_bytes(to.cells, from.bits.data(), sizeof(uint64_t) * from.bits.size(),
                            cuda::Direction::to_device);
  }
  constexpr size_t chunk = 1024;
  std::vector<float> reals(chunk * stride(to));
  for (size_t first = 0; first < from.rows; first += chunk) {
    const size_t count = std::min(chunk, from.rows - first);
    for (size_t row = 0; row < count; ++row) from.read(first + row, &reals[row * stride(to)]);
    cuda::copy_bytes(to.cells + first * stride(to), reals.data(), sizeof(float) * count * stride(to),
                     cuda::Direction::to_device);
  }
}

}  // namespace

Drawn upload(const Dataset& data, const GpuViews& views) {
  upload(data.x, views.x);
  upload(data.y, views.y);
  return {data.origin, data.observables};
}

}  // namespace infodim
