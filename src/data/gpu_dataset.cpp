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

void download(const cuda::DeviceView& from, View& to) {
  const std::vector<float> reals = cuda::download(reinterpret_cast<float*>(from.cells), from.rows * stride(from));
  to.rows = from.rows;
  to.reals.resize(size_t{1} * to.rows * to.width);
  for (size_t row = 0; row < to.rows; ++row) {
    std::copy_n(&reals[row * stride(from)], to.width, &to.reals[row * to.width]);
  }
}

}  // namespace

Stream fetched(GpuStream stream) {
  Dataset empty = stream.empty;
  return {std::move(empty), [stream = std::move(stream)](Dataset& data, int rows) {
            GpuViews views{{rows, data.x.width}, {rows, data.y.width}};
            const auto cells = cuda::device_array<uint32_t>(rows * (stride(views.x) + stride(views.y)));
            views.x.cells = cells.get();
            views.y.cells = cells.get() + rows * stride(views.x);
            stream.prepare(rows);
            stream.form(views);
            download(views.x, data.x);
            download(views.y, data.y);
            data.train_rows = rows;
          }};
}

Drawn upload(const Dataset& data, const GpuViews& views) {
  upload(data.x, views.x);
  upload(data.y, views.y);
  return {data.origin, data.observables, nullptr, data.stretches};
}

}  // namespace infodim
