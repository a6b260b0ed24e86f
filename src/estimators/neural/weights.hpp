// A critic's weights in one plain layout, from which every implementation starts and to which it saves.
#pragma once

#include <vector>

#include "data/dataset.hpp"
#include "estimators/neural/settings.hpp"

namespace infodim {

struct LayerWeights {
  int inputs = 0, outputs = 0;
  std::vector<float> weights;  ///< [inputs][outputs]
  std::vector<float> bias;     ///< [outputs]
  bool is_form = false;        ///< The matrix of a quadratic form has no bias, and starts at zero.
};

/// The encoders, x's first, each of depth + 1 layers. Then what scores a pair: an MLP whose inputs are x's embedding
/// and y's, or the views themselves; or the two quadratic forms; or nothing.
using Weights = std::vector<LayerWeights>;

struct TrainedCritic {
  Architecture architecture;
  Weights weights;
};

/// The layers' sizes, with no values yet.
Weights mlp_shapes(int inputs, int depth, int width, int outputs);
Weights layer_shapes(const Architecture& architecture, int x_width, int y_width);

double count_weights(const Weights& shapes);

/// Xavier-uniform weights, and biases uniform within 1 / sqrt(inputs). Layer l reads the parts 2l and 2l + 1 of its
/// stream.
Weights initial_weights(const Architecture& architecture, int x_width, int y_width, Key origin);

inline Weights initial_weights(const Architecture& architecture, const Dataset& data) {
  return initial_weights(architecture, data.x.width, data.y.width, data.origin);
}

}  // namespace infodim
