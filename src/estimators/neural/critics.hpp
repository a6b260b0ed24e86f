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

/// Calls visit(name, layers, score) for each, in the order of CriticKind.
///
/// layers(width) takes the columns of both views together. score(own, x, y) takes those layers' weights and biases and
/// the embeddings, [members][rows][kz], and gives [members][rows of x][rows of y]. They are LibTorch's tensors, whose
/// headers only torch/ reads.
void for_each_critic(const Architecture& sizes, const auto& visit) {
  visit(
      "hybrid", [&](int) { return mlp_shapes(2 * sizes.kz, sizes.head_depth, sizes.head_width, 1); },
      [&](auto own, const auto& x, const auto& y) {
        const auto pairs = cat(broadcast_tensors(std::vector{x.unsqueeze(2), y.unsqueeze(1)}), 3);
        return mlp(own, pairs.flatten(1, 2), sizes.layer_norm).view({x.size(0), x.size(1), y.size(1)});
      });

  visit("separable", [](int) { return Weights(); }, [](auto, const auto& x, const auto& y) { return x.bmm(y.mT()); });

  visit(
      "augmented", [&](int) { return Weights(2, {.inputs = sizes.kz, .outputs = sizes.kz, .is_form = true}); },
      [](auto own, const auto& x, const auto& y) {
        const auto products = x.bmm(y.mT());
        return products + (x.bmm(own[0]) * x).sum(2).unsqueeze(2) + (y.bmm(own[2]) * y).sum(2).unsqueeze(1);
      });

  // It has no encoders, and gets each view's part of its first layer instead.
  visit(
      "concatenated", [&](int width) { return mlp_shapes(width, sizes.depth, sizes.width, 1); },
      [](auto own, const auto& x, const auto& y) {
        const auto first = (x + own[1]).unsqueeze(2) + y.unsqueeze(1);
        return mlp(own.subspan(2), leaky_relu(first.flatten(1, 2), kernels::leaky_slope))
            .view({x.size(0), x.size(1), y.size(1)});
      });
}

/// Calls visit(layers, score) for the one that the architecture names.
void with_critic(const Architecture& sizes, const auto& visit) {
  int kind = 0;
  for_each_critic(sizes, [&](const char*, const auto& layers, const auto& score) {
    if (kind++ == static_cast<int>(sizes.critic)) visit(layers, score);
  });
}

}  // namespace infodim
