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
auto reporting_lack_of_memory(const auto& work) {
  try {
    return work();
  } catch (const c10::OutOfMemoryError&) {
    throw std::bad_alloc();
  }
}

/// A view's rows as tensors. One that will not change is held on the device, so that a step uploads only its indices.
class HeldView {
 public:
  HeldView(const View& view, const at::TensorOptions& options) : view_(view), options_(options) {
    if (view.rows == 0 || view.changes || view.formed) return;  // A stream's, cut anew, or too large to hold.
    held_ = view.binary()
                ? at::from_blob(const_cast<uint64_t*>(view.bits.data()), {view.rows, 8L * view.words()}, at::kByte)
                : at::from_blob(const_cast<float*>(view.reals.data()), {view.rows, view.width}, at::kFloat);
    held_ = held_.to(options.device());
  }

  /// [rows][width]
  at::Tensor operator[](std::span<const int> rows) const {
    if (!held_.defined()) return gather(view_, rows).to(options_);
    const at::Tensor indices = at::from_blob(const_cast<int*>(rows.data()), std::ssize(rows), at::kInt);
    const at::Tensor picked = held_.index_select(0, indices.to(held_.device()));
    if (!view_.binary()) return picked.to(options_);
    const at::Tensor bits = picked.unsqueeze(2).bitwise_right_shift(at::arange(8, held_.options())).bitwise_and(1);
    return 2 * bits.flatten(1).narrow(1, 0, view_.width).to(options_) - 1;
  }

 private:
  const View& view_;
  at::TensorOptions options_;
  at::Tensor held_;
};

}  // namespace infodim
