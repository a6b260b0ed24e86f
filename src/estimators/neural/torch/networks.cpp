#include "estimators/neural/torch/networks.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/broadcast_tensors.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/leaky_relu.h>

#include "kernels/adam.hpp"

namespace infodim {

using at::Tensor;

Tensor mlp(std::span<const Tensor> layers, Tensor values, bool layer_norm) {
  for (size_t i = 0; i < layers.size(); i += 2) {
    if (i > 0 && layer_norm) values = at::layer_norm(values, values.size(2), {}, {}, kernels::layer_norm_epsilon);
    if (i > 0) values = at::leaky_relu(values, kernels::leaky_slope);
    values = values.bmm(layers[i]) + layers[i + 1];
  }
  return values;
}

Tensor Network::encode(int side, const Tensor& view) const {
  if (architecture.critic == CriticKind::concatenated) {
    const int64_t width = view.size(2);
    return view.bmm(parameters[0].narrow(1, side == 0 ? 0 : -width, width));
  }
  const size_t each = 2 * (architecture.depth + 1);
  return mlp(std::span(parameters).subspan(architecture.siamese ? 0 : side * each, each), view);
}

Tensor Network::score(const Tensor& x, const Tensor& y) const {
  const auto own = std::span(parameters).subspan(2 * (architecture.depth + 1) * architecture.encoders());
  const std::vector shape = {x.size(0), x.size(1), y.size(1)};
  if (architecture.critic == CriticKind::hybrid) {
    const Tensor pairs = at::cat(at::broadcast_tensors({x.unsqueeze(2), y.unsqueeze(1)}), 3);
    return mlp(own, pairs.flatten(1, 2), architecture.layer_norm).view(shape);
  }
  if (architecture.critic == CriticKind::concatenated) {
    const Tensor first = (x + own[1]).unsqueeze(2) + y.unsqueeze(1);
    return mlp(own.subspan(2), at::leaky_relu(first.flatten(1, 2), kernels::leaky_slope)).view(shape);
  }
  Tensor products = x.bmm(y.mT());
  if (architecture.critic == CriticKind::separable) return products;
  return products + (x.bmm(own[0]) * x).sum(2).unsqueeze(2) + (y.bmm(own[2]) * y).sum(2).unsqueeze(1);
}

}  // namespace infodim
