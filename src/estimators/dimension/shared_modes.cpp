#include <algorithm>
#include <cmath>

#include "estimators/dimension/steps.hpp"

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

PairedRows PairedRows::mapped(const std::array<Points, 2>& maps) const {
  return {{product(views[0], maps[0]), product(views[1], maps[1])}, train_rows, stretches};
}

std::array<Points, 2> canonical_maps(const PointRows& x, const PointRows& y, std::array<double, 2> ridges) {
  const Points x_white = nested_whitener(mean_products(x, x), ridges[0]);
  const Points y_white = nested_whitener(mean_products(y, y), ridges[1]);
  auto [x_axes, y_axes] = canonical_axes(x_white, y_white, mean_products(y, x), x.cols());
  for (auto axis : y_axes.colwise()) axis.normalize();
  return {product(x_white, x_axes), product(y_white, y_axes)};
}

double Agreement::sigmas() const { return std::atanh(std::clamp(correlation, -0.9999, 0.9999)) / error; }

Agreement agreement(const Eigen::VectorXd& x, const Eigen::VectorXd& y, std::span<const int> stretches) {
  const double rows = x.size();
  if (rows < 4) return {};
  std::array<Eigen::ArrayXd, 2> columns = {x, y};
  std::vector<double> counts(std::ranges::max(stretches) + 1);
  for (const int stretch : stretches) ++counts[stretch];
  double pairs = 0;  // Of different rows in one stretch.
  for (const double count : counts) pairs += count * (count - 1);

  double variances = 1, likeness = 1;
  for (Eigen::ArrayXd& column : columns) {
    column = column.max(-farthest_value).min(farthest_value);
    column -= column.mean();
    const double squares = std::max(column.square().sum(), 1e-100);
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(counts.size());
    for (int row = 0; row < rows; ++row) sums[stretches[row]] += column[row];
    variances *= squares / rows;
    likeness *= std::clamp((sums.square().sum() / squares - 1) * rows / std::max(pairs, 1.0), 0.0, 1.0);
  }
  const double covariance = (columns[0] * columns[1]).mean(), independent = rows / (1 + likeness * pairs / rows);
  return {covariance, covariance / std::sqrt(variances), 1 / std::sqrt(std::max(independent - 3, 1.0))};
}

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
