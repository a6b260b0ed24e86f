#include "estimator/libtorch/plain_critic.hpp"

#include <torch/optim/adam.h>

#include <cmath>
#include <numeric>

#include "estimator/libtorch/tensors.hpp"

namespace infodim {
namespace {

using at::Tensor;

constexpr int64_t most_pairs_at_once = 1 << 17;  // In an evaluation, whose pairs would otherwise take gigabytes.

/// `parameters` holds each layer's weights and then its bias.
Tensor mlp(std::span<const Tensor> parameters, Tensor values) {
  for (size_t i = 0; i < parameters.size(); i += 2) {
    if (i > 0) values = at::leaky_relu(values, 0.01);
    values = at::matmul(values, parameters[i]) + parameters[i + 1];
  }
  return values;
}

Tensor symmetric_infonce(const Tensor& diagonal, const Tensor& row_sums, const Tensor& column_sums) {
  return diagonal.mean() - (row_sums.mean() + column_sums.mean()) / 2 + std::log(diagonal.size(0));
}

std::vector<int> listed(Rows rows) {
  std::vector<int> indices(rows.count);
  std::iota(indices.begin(), indices.end(), rows.first);
  return indices;
}

std::vector<Tensor> to_parameters(const Weights& layers, const at::TensorOptions& options) {
  std::vector<Tensor> parameters;
  for (const LayerWeights& layer : layers) {
    parameters.push_back(to_tensor(layer.weights, {layer.inputs, layer.outputs}, options).requires_grad_());
    parameters.push_back(to_tensor(layer.bias, {layer.outputs}, options).requires_grad_());
  }
  return parameters;
}

class PlainCritic final : public Critic {
 public:
  PlainCritic(const Dataset& data, const Architecture& architecture, const Training& training, const Weights& initial,
              const at::TensorOptions& options)
      : data_(data),
        options_(options),
        per_encoder_(2 * (architecture.depth + 1)),
        parameters_(to_parameters(initial, options)),
        adam_(parameters_, torch::optim::AdamOptions(training.learning_rate)) {}

  void step(std::span<const int> rows) override {
    adam_.zero_grad();
    const Tensor scores = head(encode_x(rows), encode_y(rows));
    (-symmetric_infonce(scores.diag(), scores.logsumexp(1), scores.logsumexp(0))).backward();
    adam_.step();
  }

  double information_nats(Rows block) override {
    const at::NoGradGuard no_gradient;
    const Tensor x = encode_x(listed(block)), y = encode_y(listed(block));
    const Tensor diagonal = at::empty(block.count, options_), row_sums = at::empty(block.count, options_);
    Tensor column_sums = at::full(block.count, -INFINITY, options_);
    const int64_t strip = std::max<int64_t>(most_pairs_at_once / block.count, 1);
    for (int64_t first = 0; first < block.count; first += strip) {
      const Tensor scores = head(x.slice(0, first, first + strip), y);
      diagonal.slice(0, first, first + strip).copy_(scores.diagonal(first));
      row_sums.slice(0, first, first + strip).copy_(scores.logsumexp(1));
      column_sums = at::logaddexp(column_sums, scores.logsumexp(0));
    }
    return symmetric_infonce(diagonal, row_sums, column_sums).item<double>();
  }

  std::vector<float> scores(Rows block) override {
    const at::NoGradGuard no_gradient;
    return to_floats(head(encode_x(listed(block)), encode_y(listed(block))));
  }

  Embeddings embed(Rows rows) override {
    const at::NoGradGuard no_gradient;
    return {to_floats(encode_x(listed(rows))), to_floats(encode_y(listed(rows)))};
  }

  Weights weights() const override {
    return collect([](const Tensor& parameter) { return parameter; });
  }

  Weights momentum() const override {
    return collect([&](const Tensor& parameter) {
      return static_cast<torch::optim::AdamParamState&>(*adam_.state().at(parameter.unsafeGetTensorImpl())).exp_avg();
    });
  }

  void set_weights(const Weights& weights) override {
    const std::vector<Tensor> values = to_parameters(weights, options_);
    const at::NoGradGuard no_gradient;
    for (size_t i = 0; i < values.size(); ++i) parameters_[i].copy_(values[i]);
  }

 private:
  Tensor encode_x(std::span<const int> rows) const {
    return mlp(std::span(parameters_).first(per_encoder_), gather(data_.x, rows, options_));
  }

  Tensor encode_y(std::span<const int> rows) const {
    return mlp(std::span(parameters_).subspan(per_encoder_, per_encoder_), gather(data_.y, rows, options_));
  }

  /// The score of every row of x with every row of y.
  Tensor head(const Tensor& x, const Tensor& y) const {
    const Tensor pairs = at::cat(at::broadcast_tensors({x.unsqueeze(1), y.unsqueeze(0)}), 2);
    return mlp(std::span(parameters_).subspan(2 * per_encoder_), pairs).squeeze(2);
  }

  Weights collect(const auto& of) const {
    Weights layers;
    for (size_t i = 0; i < parameters_.size(); i += 2) {
      const Tensor &weights = parameters_[i], &bias = parameters_[i + 1];
      layers.push_back({static_cast<int>(weights.size(0)), static_cast<int>(weights.size(1)), to_floats(of(weights)),
                        to_floats(of(bias))});
    }
    return layers;
  }

  const Dataset& data_;
  at::TensorOptions options_;
  size_t per_encoder_;
  std::vector<Tensor> parameters_;
  torch::optim::Adam adam_;
};

}  // namespace

std::unique_ptr<Critic> make_plain_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial, const Device& device,
                                          Precision precision) {
  const at::TensorOptions options = options_on(device, precision == Precision::float64 ? at::kDouble : at::kFloat);
  return std::make_unique<PlainCritic>(data, architecture, training, initial, options);
}

}  // namespace infodim
