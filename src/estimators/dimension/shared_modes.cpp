#include "estimators/dimension/shared_modes.hpp"

#include <algorithm>
#include <cmath>

namespace infodim::dimension {
namespace {

/// 1 for all but the farthest tenth of the rows. Long tails are measured best, and would otherwise take the strongest
/// modes for themselves. A pair's weight is the product of its views', which cannot make them depend on each other.
Eigen::VectorXd row_weights(const PointRows& points) {
  Eigen::RowVectorXd middle(points.cols());
  for (int column = 0; column < points.cols(); ++column) {
    const Eigen::VectorXd some = points.col(column).head(std::min<Eigen::Index>(points.rows(), 255));
    middle[column] = median({some.begin(), some.end()});
  }
  const Eigen::ArrayXd squares = (points.rowwise() - middle).rowwise().squaredNorm();
  std::vector<double> sorted(squares.begin(), squares.end());
  const auto edge = sorted.begin() + std::ssize(sorted) * 9 / 10;
  std::ranges::nth_element(sorted, edge);
  if (*edge <= 1e-4 * squares.mean()) return Eigen::VectorXd::Ones(points.rows());  // The rare rows are all there is.
  return (*edge / squares.max(*edge)).square();
}

}  // namespace

SharedModes shared_modes(PairedRows embeddings) {
  const int train = embeddings.train_rows, held = embeddings.held_rows(), kz = embeddings.columns();
  Eigen::VectorXd weights = row_weights(embeddings.views[0].topRows(train));
  weights = weights.cwiseProduct(row_weights(embeddings.views[1].topRows(train)));
  weights /= weights.mean();

  SharedModes modes;
  std::array<Points, 2> weighted;
  std::array<double, 2> ridges{};
  for (const int side : {0, 1}) {
    Points& view = embeddings.views[side];
    modes.centres[side] = mean_products(Points(weights), view.topRows(train));
    view.rowwise() -= modes.centres[side];
    weighted[side] = weights.cwiseSqrt().asDiagonal() * view.topRows(train);
    // With few rows, the directions that the critic made no use of would correlate by chance as well as real ones do.
    const double share = std::clamp(10 * std::pow(1.0 * kz / train, 2), 1e-3, 0.3);
    ridges[side] = share * weighted[side].squaredNorm() / weighted[side].size() + 1e-100;
  }
  std::array<Points, 2> maps = canonical_maps(weighted[0], weighted[1], ridges);
  for (const int side : {0, 1}) {
    weighted[side] = product(weighted[side], maps[side]);
    const Eigen::VectorXd scales = (mean_products(weighted[side], weighted[side]).diagonal().array() + 1e-6).rsqrt();
    maps[side] *= scales.asDiagonal();
    weighted[side] *= scales.asDiagonal();
  }
  const Eigen::VectorXd trained = mean_products(weighted[0], weighted[1]).diagonal();

  const std::array tested = {product(embeddings.views[0].bottomRows(held), maps[0]),
                             product(embeddings.views[1].bottomRows(held), maps[1])};
  std::vector<Agreement> all;
  std::vector<int> kept;
  for (int mode = 0; mode < kz; ++mode) {
    all.push_back(agreement(tested[0].col(mode), tested[1].col(mode), std::span(embeddings.stretches).last(held)));
    if (all[mode].sigmas() > faint_sigmas && trained[mode] > 0) kept.push_back(mode);
  }
  std::ranges::stable_sort(kept, std::greater(), [&](int mode) { return trained[mode]; });
  for (const int mode : kept) {
    modes.training_correlations.push_back(trained[mode]);
    modes.held_out.push_back(all[mode]);
  }
  modes.maps = {maps[0](Eigen::placeholders::all, kept), maps[1](Eigen::placeholders::all, kept)};
  modes.values = embeddings.mapped(modes.maps);
  return modes;
}

}  // namespace infodim::dimension
