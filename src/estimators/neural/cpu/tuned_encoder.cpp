#include "estimators/neural/cpu/tuned_encoder.hpp"

namespace infodim {

using namespace kernels::cpu;

void learn_layer(const Matrix& input, Activation activation, const Matrix& delta, int rows, AdamStep step,
                 Parameter& weights, Matrix& transposed, Matrix& input_delta) {
  transpose(weights.value, weights.value.rows(), transposed);
  dense_backward(delta, transposed, input, activation, rows, input_delta);
  dense_learn(input, delta, rows, step, weights);
}

TunedEncoder::Layer::Layer(int rows, int inputs, int outputs, Activation activation)
    : activation(activation),
      weights(inputs, outputs),
      bias(1, outputs),
      transposed(0, 0),
      output(rows, outputs),
      delta(rows, outputs) {}

TunedEncoder::TunedEncoder(std::vector<const View*> views, const Architecture& architecture, int batch)
    : views_(std::move(views)), row_(views_[0]->width) {
  const int rows = batch * views_.size(), inputs = views_[0]->width;
  for (int hidden = 0; hidden < architecture.depth; ++hidden) {
    layers_.emplace_back(rows, hidden == 0 ? inputs : architecture.width, architecture.width, Activation::leaky_relu);
  }
  layers_.emplace_back(rows, architecture.width, architecture.kz, Activation::none);
  for (Layer& layer : std::span(layers_).subspan(1)) {
    layer.transposed = Matrix(layer.weights.value.columns(), layer.weights.value.rows());
  }
  if (views_.size() == 1 && views_[0]->binary()) {
    signs_.emplace(rows, inputs);
  } else {
    reals_.emplace(rows, inputs);
  }
}

const Matrix& TunedEncoder::embed(std::span<const int> rows) {
  rows_ = static_cast<int>(rows.size() * views_.size());
  Layer& first = layers_.front();
  if (signs_) {
    signs_->gather(views_[0]->bits.data(), rows);
    signs_forward(*signs_, first.weights.value, first.bias.value, first.output);
  } else {
    for (int i = 0; i < rows_; ++i) {
      views_[i / rows.size()]->read(rows[i % rows.size()], row_.data());
      reals_->read_row(i, row_.data());
    }
    dense_forward(*reals_, first.weights.value, first.bias.value, first.activation, rows_, first.output);
  }
  for (size_t i = 1; i < layers_.size(); ++i) {
    Layer& layer = layers_[i];
    dense_forward(layers_[i - 1].output, layer.weights.value, layer.bias.value, layer.activation, rows_, layer.output);
  }
  return layers_.back().output;
}

void TunedEncoder::learn(AdamStep step) {
  for (size_t i = layers_.size() - 1; i > 0; --i) {
    Layer &layer = layers_[i], &earlier = layers_[i - 1];
    learn_layer(earlier.output, earlier.activation, layer.delta, rows_, step, layer.weights, layer.transposed,
                earlier.delta);
    bias_learn(layer.delta, rows_, step, layer.bias);
  }
  Layer& first = layers_.front();
  if (signs_) {
    signs_learn(*signs_, first.delta, step, first.weights);
  } else {
    dense_learn(*reals_, first.delta, rows_, step, first.weights);
  }
  bias_learn(first.delta, rows_, step, first.bias);
}

std::vector<Parameter*> TunedEncoder::parameters() {
  std::vector<Parameter*> all;
  for (Layer& layer : layers_) all.insert(all.end(), {&layer.weights, &layer.bias});
  return all;
}

}  // namespace infodim
