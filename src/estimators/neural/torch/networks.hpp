// A critic in LibTorch. Every tensor has a first axis over the members of a team.
#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/ops/broadcast_tensors.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/leaky_relu.h>

#include "estimators/neural/critics.hpp"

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

}  // namespace infodim
