#include "bottleneck/tables.hpp"

#include <cmath>
#include <numbers>

namespace infodim::bottleneck {

RealMatrix ising_table(int L, double T, const ising::Halves& sites) {
  RealMatrix weights = RealMatrix::Zero(1 << sites.x.size(), 1 << sites.y.size());
  for (int state = 0; state < 1 << L * L; ++state) {
    const auto spin = [&](int site) { return state >> site & 1; };
    const auto number_of = [&](const std::vector<int>& own) {
      int number = 0;
      for (size_t i = 0; i < own.size(); ++i) number |= spin(own[i]) << i;
      return number;
    };
    int broken = 0;
    for (int site = 0; site < L * L; ++site) {
      broken += (spin(site) ^ spin(site / L * L + (site + 1) % L)) + (spin(site) ^ spin((site + L) % (L * L)));
    }
    weights(number_of(sites.x), number_of(sites.y)) += broken == 0 ? 1 : std::exp(-2 * broken / T);
  }
  return weights;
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
