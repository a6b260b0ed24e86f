#include "estimators/neural/linear_critic.hpp"

#include "estimators/linear/ridge_cca.hpp"
#include "kernels/adam.hpp"

namespace infodim {
namespace {

constexpr int most_rank = 32;

LayerWeights layer_of(const Points& weights, const Points& bias) {
  return {static_cast<int>(weights.rows()),
          static_cast<int>(weights.cols()),
          {weights.data(), weights.data() + weights.size()},
          {bias.data(), bias.data() + bias.size()},
          bias.size() == 0};
}

}  // namespace

// For unit normal u and v, the log density ratio is s uv - s rho (u^2 + v^2) / 2 + a constant, with s = rho / (1 -
// rho^2). And lrelu(u) - lrelu(-u) is (1 + slope) u.
std::optional<LinearCritic> fit_linear_critic(const Dataset& data, int kz) {
  const NormalModel model = fit_ridge_cca(data, std::min(kz, most_rank));
  const int rank = static_cast<int>(model.correlations.size());
  if (rank == 0) return std::nullopt;
  const Eigen::ArrayXd rho = Eigen::ArrayXd::Map(model.correlations.data(), rank);
  const Eigen::VectorXd gains = (rho / (1 - rho.square())).sqrt() / (1 + kernels::leaky_slope);
  Points both_signs(rank, 2 * rank);
  both_signs << Points::Identity(rank, rank), -Points::Identity(rank, rank);

  LinearCritic critic{{.critic = CriticKind::augmented, .kz = rank, .depth = 1, .width = 2 * rank}};
  for (const int side : {0, 1}) {
    const Points first = product(model.maps[side], both_signs);
    critic.weights.push_back(layer_of(first, -product(Points(model.means[side]), first)));
    critic.weights.push_back(layer_of(both_signs.transpose() * gains.asDiagonal(), Points::Zero(1, rank)));
  }
  critic.weights.resize(6, layer_of((-rho / 2).matrix().asDiagonal(), {}));
  return critic;
}

}  // namespace infodim
