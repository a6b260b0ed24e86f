// Trains the variational bottleneck.
#include <ATen/CPUGeneratorImpl.h>
#include <torch/optim/adam.h>

#include <numeric>

#include "estimators/neural/critics.hpp"
#include "estimators/neural/libtorch_module.hpp"
#include "estimators/neural/torch/tensors.hpp"

namespace infodim {

VariationalBounds train_variational(const Dataset& data, const Variational& settings, const Weights& initial,
                                    const Device& device, const std::function<std::vector<int>(int epoch)>& order_of) {
  const at::TensorOptions options = options_on(device, at::kFloat);
  std::vector<at::Tensor> parameters;
  for (const LayerWeights& layer : initial) {
    parameters.push_back(to_tensor(layer.weights, {1, layer.inputs, layer.outputs}, options).requires_grad_());
    parameters.push_back(to_tensor(layer.bias, {1, 1, layer.outputs}, options).requires_grad_());
  }
  const auto encoder = std::span(parameters).first(6), decoder = std::span(parameters).last(6);
  const at::Generator generator = at::detail::createCPUGenerator(uint64_t{data.origin.high} << 32 | data.origin.low);
  const auto terms = [&](std::span<const int> rows) {
    const auto halves = mlp(encoder, gather(data.x, rows).to(options).unsqueeze(0)).chunk(2, 2);
    const at::Tensor &mean = halves[0], &log_variance = halves[1];
    const at::Tensor code = mean + (log_variance / 2).exp() * at::randn(mean.sizes(), generator).to(options);
    const at::Tensor labels = gather(data.y, rows).to(options.dtype(at::kLong)).squeeze(1);
    return std::pair((mean.square() + log_variance.expm1() - log_variance).sum(2).mean() / 2,
                     at::cross_entropy_loss(mlp(decoder, code).squeeze(0), labels));
  };

  torch::optim::Adam adam(parameters, torch::optim::AdamOptions(settings.learning_rate));
  const int batch = std::min(settings.batch, data.train_rows), steps = data.train_rows / batch;
  for (int epoch = 0; epoch < settings.epochs; ++epoch) {
    const std::vector<int> order = order_of(epoch + 1);
    for (int step = 0; step < steps; ++step) {
      const double ramp = std::min(3 * (epoch + (step + 1.0) / steps) / settings.epochs, 1.0);
      adam.zero_grad();
      const auto [rate, cross_entropy] = terms(std::span(order).subspan(step * batch, batch));
      (cross_entropy + ramp / settings.beta * rate).backward();
      adam.step();
    }
  }
  const at::NoGradGuard no_gradients;
  std::vector<int> held_out(data.held_out().count);
  std::iota(held_out.begin(), held_out.end(), data.train_rows);
  const auto [rate, cross_entropy] = terms(held_out);
  return {rate.item<double>(), cross_entropy.item<double>()};
}

}  // namespace infodim
