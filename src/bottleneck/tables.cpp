#include "bottleneck/tables.hpp"

#include <cmath>
#include <numbers>

#include "lattice/enumeration.hpp"

namespace infodim::bottleneck {

RealMatrix lattice_table(const lattice::Settings& settings) {
  const std::vector<double> weights = joint_weights(settings);
  const Eigen::Index rows = std::lround(std::pow(settings.model.states, settings.halves().x.size()));
  return RealMatrix::Map(weights.data(), rows, std::ssize(weights) / rows);
}

RealMatrix binned_normals(const RealMatrix& laws, std::span<const double> edges) {
  RealMatrix weights(laws.rows(), edges.size() + 1);
  for (Eigen::Index row = 0; row < laws.rows(); ++row) {
    const auto scaled = [&](size_t edge) { return (edges[edge] - laws(row, 0)) / laws(row, 1) / std::numbers::sqrt2; };
    for (size_t bin = 0; bin <= edges.size(); ++bin) {
      const double low = bin == 0 ? -INFINITY : scaled(bin - 1), high = bin == edges.size() ? INFINITY : scaled(bin);
      // Each tail is taken from its own side, where it keeps its digits.
      const double share = (low > 0 ? std::erfc(low) - std::erfc(high) : std::erfc(-high) - std::erfc(-low)) / 2;
      weights(row, bin) = share * (laws.cols() > 2 ? laws(row, 2) : 1);
    }
  }
  return weights;
}

Classified classify(const WorkedExample& example, const Dataset& samples) {
  constexpr int labels = WorkedExample::labels;
  using ByLabel = Eigen::Array<double, labels, 1>;
  const Eigen::Array<double, labels, Eigen::Dynamic> means = example.means();
  Classified found{RealMatrix::Zero(labels, labels), std::log(labels)};
  for (size_t row = 0; row < samples.x.rows; ++row) {
    ByLabel logits = ByLabel::Zero();
    for (int axis = 0; axis < example.latent; ++axis)
      logits -= (means.col(axis) - samples.x.reals[row * example.latent + axis]).square();
    int nearest = 0;
    const double largest = logits.maxCoeff(&nearest);
    logits = ((logits - largest) / (2 * example.sigma * example.sigma)).max(-300);
    const ByLabel odds = logits.exp();
    found.information -= (std::log(odds.sum()) - (odds * logits).sum() / odds.sum()) / samples.x.rows;
    ++found.counts(nearest, std::lround(samples.y.reals[row]));
  }
  return found;
}

}  // namespace infodim::bottleneck
