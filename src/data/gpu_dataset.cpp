#include "data/gpu_dataset.hpp"

#include <algorithm>

#include "kernels/cuda/memory.hpp"

namespace infodim {
namespace {

namespace cuda = kernels::cuda;

void upload(const View& from, const cuda::DeviceView& to) {
  std::vector<float> reals(from.binary() ? 0 : from.rows * stride(to));
  for (size_t row = 0; row < from.rows && !from.binary(); ++row) {
    std::copy_n(&from.reals[row * from.width], from.width, &reals[row * stride(to)]);
  }
  const void* cells = from.binary() ? static_cast<const void*>(from.bits.data()) : reals.data();
  cuda::copy_bytes(to.cells, cells, sizeof(uint32_t) * from.rows * stride(to), cuda::Direction::to_device);
}

}  // namespace

Drawn upload(const Dataset& data, const GpuViews& views) {
  upload(data.x, views.x);
  upload(data.y, views.y);
  return {data.origin, data.observables};
}

}  // namespace infodim
