// From the program's plain arrays to tensors, and back.
#pragma once

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <span>
#include <vector>

#include "base/device.hpp"
#include "data/dataset.hpp"

namespace infodim {

/// Also confines LibTorch's arithmetic to the calling thread, so that results do not depend on the thread count.
inline at::TensorOptions options_on(const Device& device, at::ScalarType type) {
  at::set_num_threads(1);
  return at::TensorOptions(type).device(device.gpu ? at::Device(at::kCUDA, *device.gpu) : at::Device(at::kCPU));
}

inline at::Tensor to_tensor(std::span<const float> values, at::IntArrayRef shape, const at::TensorOptions& options) {
  return at::from_blob(const_cast<float*>(values.data()), shape, at::kFloat).to(options, false, /*copy=*/true);
}

inline std::vector<float> to_floats(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
  return {plain.data_ptr<float>(), plain.data_ptr<float>() + plain.numel()};
}

/// [rows][width], on the host.
inline at::Tensor gather(const View& view, std::span<const int> rows) {
  at::Tensor batch = at::empty({std::ssize(rows), view.width}, at::kFloat);
  for (size_t i = 0; i < rows.size(); ++i) view.read(rows[i], batch.data_ptr<float>() + i * view.width);
  return batch;
}

/// Turns a GPU's lack of memory into std::bad_alloc, on which a group is halved.
void reporting_lack_of_memory(const auto& work) {
  try {
    work();
  } catch (const c10::OutOfMemoryError&) {
    throw std::bad_alloc();
  }
}

}  // namespace infodim
