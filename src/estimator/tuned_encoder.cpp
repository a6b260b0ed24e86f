#include "estimator/tuned_encoder.hpp"

#include <algorithm>

namespace infodim {

using namespace kernels::cpu;

TunedEncoder::Layer::Layer(int batch, int inputs, int outputs, Activation activation)
    : activation(activation),
      weights(inputs, outputs),
      bias(1, outputs),
      transposed(0, 0),
      output(batch, outputs),
      delta(batch, outputs) {}

TunedEncoder::TunedEncoder(const View& view, const Architecture& architecture, int batch) : view_(view) {
  for (int hidden = 0; hidden < architecture.depth; ++hidden) {
    layers.emplace_back(batch, hidden == 0 ? view.width : architecture.width, architecture.width,
                        Activation::leaky_relu);
  }
  layers.emplace_back(batch, architecture.width, architecture.kz, Activation::none);
  layers.emplace_back(batch, architecture.kz, architecture.head_width, Activation::none);
  for (Layer& layer : std::span(layers).subspan(1)) {
    layer.transposed = Matrix(layer.weights.value.columns(), layer.weights.value.rows());
  }
  if (view.binary()) {
    signs_.emplace(batch, view.width);
  } else {
    reals_.emplace(batch, view.width);
  }
}

void TunedEncoder::forward(std::span<const int> rows) {
  rows_ = static_cast<int>(rows.size());
  Layer& first = layers.front();
  if (signs_) {
    signs_->gather(view_.bits.data(), rows);
    signs_forward(*signs_, first.weights.value, first.bias.value, first.output);
  } else {
    for (int i = 0; i < rows_; ++i) reals_->read_row(i, &view_.reals[size_t{1} * rows[i] * view_.width]);
    dense_forward(*reals_, first.weights.value, first.bias.value, first.activation, rows_, first.output);
  }
  for (size_t i = 1; i < layers.size(); ++i) {
    Layer& layer = layers[i];
    dense_forward(layers[i - 1].output, layer.weights.value, layer.bias.value, layer.activation, rows_, layer.output);
  }
}

void TunedEncoder::learn(kernels::AdamStep step, bool owns_head_bias) {
  for (size_t i = layers.size() - 1; i > 0; --i) {
    Layer &layer = layers[i], &earlier = layers[i - 1];
    transpose(layer.weights.value, layer.weights.value.rows(), layer.transposed);
    dense_backward(layer.delta, layer.transposed, earlier.output, earlier.activation, rows_, earlier.delta);
    dense_learn(earlier.output, layer.delta, rows_, step, layer.weights);
    if (owns_head_bias || &layer != &head_half()) bias_learn(layer.delta, rows_, step, layer.bias);
  }
  Layer& first = layers.front();
  if (signs_) {
    signs_learn(*signs_, first.delta, step, first.weights);
  } else {
    dense_learn(*reals_, first.delta, rows_, step, first.weights);
  }
  bias_learn(first.delta, rows_, step, first.bias);
}

}  // namespace infodim
