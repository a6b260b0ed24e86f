// The critics as the method defines them: the layers that each adds to the encoders, and how it scores every pair.
#pragma once

#include <span>

#include "estimators/neural/weights.hpp"
#include "kernels/training.hpp"

namespace infodim {

/// `layers` holds each one's weights and then its bias, with a leaky ReLU between layers.
template <class Tensor>
Tensor mlp(const auto& layers, Tensor values, bool normalise = false) {
  for (size_t i = 0; i < layers.size(); i += 2) {
    if (i > 0 && normalise) values = layer_norm(values, values.size(2), {}, {}, kernels::layer_norm_epsilon);
    if (i > 0) values = leaky_relu(values, kernels::leaky_slope);
    values = values.bmm(layers[i]) + layers[i + 1];
  }
  return values;
}

/// What a critic has beside its encoders. `columns` are those of both views together.
inline Weights scoring_layers(const Architecture& sizes, int columns) {
  if (sizes.critic == CriticKind::hybrid) return mlp_shapes(2 * sizes.kz, sizes.head_depth, sizes.head_width, 1);
  if (sizes.critic == CriticKind::augmented)
    return Weights(2, {.inputs = sizes.kz, .outputs = sizes.kz, .is_form = true});
  if (sizes.critic == CriticKind::concatenated) return mlp_shapes(columns, sizes.depth, sizes.width, 1);
  return {};
}

/// From those layers' weights and biases, and the embeddings, [members][rows][kz], to [members][rows of x][rows of y].
/// They are LibTorch's tensors, whose headers only torch/ reads.
template <class Tensor>
Tensor score_pairs(const Architecture& sizes, std::span<const Tensor> own, const Tensor& x, const Tensor& y) {
  const auto by_pair = [&](const Tensor& scores) { return scores.view({x.size(0), x.size(1), y.size(1)}); };
  if (sizes.critic == CriticKind::hybrid) {
    const Tensor pairs = cat(broadcast_tensors(std::vector{x.unsqueeze(2), y.unsqueeze(1)}), 3);
    return by_pair(mlp(own, pairs.flatten(1, 2), sizes.layer_norm));
  }
  if (sizes.critic == CriticKind::concatenated) {  // It has no encoders, and gets each view's part of its first layer.
    const Tensor first = (x + own[1]).unsqueeze(2) + y.unsqueeze(1);
    return by_pair(mlp(own.subspan(2), leaky_relu(first.flatten(1, 2), kernels::leaky_slope)));
  }
  Tensor products = x.bmm(y.mT());
  if (sizes.critic == CriticKind::separable) return products;
  return products + (x.bmm(own[0]) * x).sum(2).unsqueeze(2) + (y.bmm(own[2]) * y).sum(2).unsqueeze(1);
}

}  // namespace infodim
