#include "estimators/dimension/own_dimension.hpp"

#include <algorithm>
#include <cmath>

namespace infodim::dimension {
namespace {

constexpr int centres = 200, few = 10, many = 50, fewest_rows = 40 * many;

/// From `few` neighbours and from `many`.
std::array<double, 2> levina_bickel(const Points& points, const std::vector<int>& stretches) {
  Points distances = squared_distances(points.topRows(centres), points);
  const double tiny = 1e-12 * points.squaredNorm() / points.rows() + 1e-100;
  std::array<double, 2> sums{};
  for (int centre = 0; centre < centres; ++centre) {
    for (int row = 0; row < points.rows(); ++row) {
      if (stretches[row] == stretches[centre]) distances(centre, row) = INFINITY;
    }
    std::vector<double> nearest(many);
    std::ranges::partial_sort_copy(std::span(&distances(centre, 0), points.rows()), nearest);
    for (const int count : {few, many}) {
      for (int i = 0; i + 1 < count; ++i)
        sums[count == many] += std::log((nearest[count - 1] + tiny) / (nearest[i] + tiny)) / 2 / (count - 1);
    }
  }
  return {centres / sums[0], centres / sums[1]};
}

}  // namespace

std::optional<double> own_dimension(const PairedRows& embeddings) {
  if (embeddings.rows() < fewest_rows) return std::nullopt;
  const std::array views = {centred(embeddings.views[0]), centred(embeddings.views[1])};
  const Points cross = mean_products(views[1], views[0]);
  const auto [squares, axes] = symmetric_eigensystem(mean_products(cross, cross));
  // Directions with less than a fiftieth of the strongest one's covariance shrink with it.
  const Eigen::VectorXd weights = (50 * (squares.array().max(0) / squares[0]).sqrt()).min(1).sqrt();
  const auto whole = levina_bickel(views[0], embeddings.stretches);
  const auto shared = levina_bickel(product(views[0], axes * weights.asDiagonal()), embeddings.stretches);
  const double near = whole[0], far = whole[1], cleaned = shared[1];
  const bool agree = std::max(near, far) < 1.15 * std::min(near, far) && far < 1.35 * cleaned;
  if (!agree) return std::nullopt;
  // Fine wrinkles make the whole embedding read high, and shrinking them makes it read low.
  return (far + cleaned) / 2;
}

}  // namespace infodim::dimension
