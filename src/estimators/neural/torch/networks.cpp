#include "estimators/neural/torch/networks.hpp"

namespace infodim {

using at::Tensor;

Tensor Network::encode(int side, const Tensor& view) const {
  if (architecture.critic == CriticKind::concatenated) {
    const int64_t width = view.size(2);
    return view.bmm(parameters[0].narrow(1, side == 0 ? 0 : -width, width));
  }
  const size_t each = 2 * (architecture.depth + 1);
  return mlp(std::span(parameters).subspan(architecture.siamese ? 0 : side * each, each), view);
}

Tensor Network::score(const Tensor& x, const Tensor& y) const {
  const auto own = std::span(parameters).subspan(2 * (architecture.depth + 1) * architecture.encoders());
  Tensor scores;
  with_critic(architecture, [&](const auto&, const auto& score) { scores = score(own, x, y); });
  return scores;
}

}  // namespace infodim
