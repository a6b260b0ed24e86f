#include "estimators/neural/weights.hpp"

#include <cmath>

#include "base/random.hpp"

namespace infodim {
namespace {

void add_mlp(Weights& layers, int inputs, int depth, int width, int outputs) {
  for (int layer = 0; layer <= depth; ++layer) {
    layers.push_back({layer == 0 ? inputs : width, layer == depth ? outputs : width});
  }
}

std::vector<float> uniform_within(float bound, size_t count, Random random) {
  std::vector<float> values(count);
  for (float& value : values) value = bound * (2 * to_unit_interval(random.word()) - 1);
  return values;
}

}  // namespace

Weights layer_shapes(const Architecture& architecture, int x_width, int y_width) {
  Weights layers;
  const int kz = architecture.kz;
  for (int side = 0; side < architecture.encoders(); ++side) {
    add_mlp(layers, side == 0 ? x_width : y_width, architecture.depth, architecture.width, kz);
  }
  if (architecture.critic == CriticKind::hybrid) {
    add_mlp(layers, 2 * kz, architecture.head_depth, architecture.head_width, 1);
  } else if (architecture.critic == CriticKind::augmented) {
    layers.insert(layers.end(), 2, {.inputs = kz, .outputs = kz, .is_form = true});
  } else if (architecture.critic == CriticKind::concatenated) {
    add_mlp(layers, x_width + y_width, architecture.depth, architecture.width, 1);
  }
  return layers;
}

double count_weights(const Weights& shapes) {
  double count = 0;
  for (const LayerWeights& layer : shapes) count += (layer.inputs + 1.0) * layer.outputs;
  return count;
}

Weights initial_weights(const Architecture& architecture, int x_width, int y_width, Key origin) {
  const Key key = stream(origin, Purpose::weights);
  Weights layers = layer_shapes(architecture, x_width, y_width);
  uint32_t part = 0;
  for (auto& [inputs, outputs, weights, bias, is_form] : layers) {
    if (is_form) {
      weights.resize(size_t{1} * inputs * outputs);
      continue;
    }
    weights = uniform_within(std::sqrt(6.0 / (inputs + outputs)), size_t{1} * inputs * outputs, Random(key, part++));
    bias = uniform_within(1 / std::sqrt(inputs), outputs, Random(key, part++));
  }
  return layers;
}

}  // namespace infodim
