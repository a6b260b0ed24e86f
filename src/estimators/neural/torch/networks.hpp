// The four critics as the method defines them. Every tensor has a first axis over the members of a team.
#pragma once

#include <ATen/core/Tensor.h>

#include <span>

#include "estimators/neural/settings.hpp"

namespace infodim {

struct Network {
  Architecture architecture;
  /// For each layer of Weights, [members][inputs][outputs] and then [members][1][outputs].
  std::vector<at::Tensor> parameters;

  /// What score() needs of one side's rows, [members][rows][width]: their embedding, or else their part of the first
  /// layer. Side 0 is x.
  at::Tensor encode(int side, const at::Tensor& view) const;

  /// [members][rows of x][rows of y]
  at::Tensor score(const at::Tensor& x, const at::Tensor& y) const;
};

/// `layers` holds each one's weights and then its bias, with a leaky ReLU between layers.
at::Tensor mlp(std::span<const at::Tensor> layers, at::Tensor values, bool layer_norm = false);

}  // namespace infodim
