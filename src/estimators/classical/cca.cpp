#include <cmath>
#include <numbers>

#include "data/standardise.hpp"
#include "estimators/classical/classical.hpp"
#include "estimators/matrices.hpp"

namespace infodim {
namespace {

using Eigen::MatrixXd;

// Of the largest variance. Single-precision data carry rounding at about 1e-13 of it.
constexpr double resolution = 1e-10;

/// Calls visit(chunk) on the rows, centred, with x's columns and then y's.
void for_each_chunk(const Dataset& data, Rows rows, const Eigen::RowVectorXd& means, const auto& visit) {
  constexpr int chunk_rows = 512;
  for (int done = 0; done < rows.count; done += chunk_rows) {
    const Rows part{rows.first + done, std::min(chunk_rows, rows.count - done)};
    RowMajor<float> chunk(part.count, means.size());
    chunk << read_rows(data.x, part), read_rows(data.y, part);
    visit(MatrixXd(chunk.cast<double>().rowwise() - means));
  }
}

}  // namespace

Cca canonical_correlations(const Dataset& data, int most) {
  const int x_width = data.x.width, y_width = data.y.width;
  Eigen::RowVectorXd means(x_width + y_width);
  std::ranges::copy(column_moments(data.x, data.training()).means, means.begin());
  std::ranges::copy(column_moments(data.y, data.training()).means, means.begin() + x_width);
  MatrixXd covariance = MatrixXd::Zero(means.size(), means.size());
  for_each_chunk(data, data.training(), means, [&](const MatrixXd& chunk) {
    covariance.selfadjointView<Eigen::Lower>().rankUpdate(chunk.transpose(), 1.0 / data.train_rows);
  });

  const MatrixXd x_white = whitener(covariance.topLeftCorner(x_width, x_width), resolution);
  const MatrixXd y_white = whitener(covariance.bottomRightCorner(y_width, y_width), resolution);
  const MatrixXd cross = y_white.transpose() * covariance.bottomLeftCorner(y_width, x_width) * x_white;
  const auto [squares, axes] = symmetric_eigensystem(cross.transpose() * cross);

  Cca found;
  const Eigen::Index pairs = std::min<Eigen::Index>({most, cross.rows(), cross.cols()});
  const Eigen::ArrayXd shared = squares.head(pairs).array().max(0).min(1), own = (1 - shared).max(resolution);
  for (const double square : shared) found.correlations.push_back(std::sqrt(square));
  found.mi_bits = found.mi_test_bits = -own.log().sum() / 2 / std::numbers::ln2;
  found.saturated = pairs > 0 && own[0] <= resolution;

  // u is a canonical variate of x, and w the best linear estimate of it from y.
  const MatrixXd to_u = x_white * axes.leftCols(pairs), to_w = y_white * cross * axes.leftCols(pairs);
  for_each_chunk(data, data.held_out(), means, [&](const MatrixXd& chunk) {
    const MatrixXd u = chunk.leftCols(x_width) * to_u, w = chunk.rightCols(y_width) * to_w;
    const double nats = (u.squaredNorm() - ((u - w).colwise().squaredNorm().transpose().array() / own).sum()) / 2;
    found.mi_test_bits += nats / std::numbers::ln2 / data.held_out().count;
  });
  return found;
}

}  // namespace infodim
