#include "estimators/linear/normal_critic.hpp"

#include <cmath>

#include "kernels/cpu/doubles.hpp"

namespace infodim {

Eigen::ArrayXd nats_by_rank(const PointRows& u, const PointRows& v, std::span<const double> correlations) {
  constexpr double least_log = -600;  // A double holds its exponential.
  Points scores = Points::Zero(u.rows(), u.rows()), shares;
  Eigen::ArrayXd nats(correlations.size());
  for (int pair = 0; const double rho : correlations) {
    const double gain = rho / (1 - rho * rho);
    const Eigen::Array<double, 1, Eigen::Dynamic> all_v = v.col(pair).transpose();
    for (Eigen::Index row = 0; row < u.rows(); ++row) {
      const double own = u(row, pair);
      scores.row(row).array() += gain * (own * all_v - rho / 2 * (own * own + all_v.square()));
    }
    shares = scores;
    kernels::cpu::softmax({shares.data(), static_cast<size_t>(shares.size())}, least_log);
    const double log_sums = shares.rowwise().sum().array().log().mean() + shares.colwise().sum().array().log().mean();
    nats[pair++] = shares.diagonal().array().log().mean() - log_sums / 2 + std::log(u.rows());
  }
  return nats;
}

}  // namespace infodim
