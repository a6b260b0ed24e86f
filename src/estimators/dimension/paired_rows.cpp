#include "estimators/dimension/paired_rows.hpp"

#include <algorithm>
#include <cmath>

namespace infodim::dimension {

PairedRows PairedRows::mapped(const std::array<Points, 2>& maps) const {
  return {{product(views[0], maps[0]), product(views[1], maps[1])}, train_rows, stretches};
}

std::array<Points, 2> canonical_maps(const PointRows& x, const PointRows& y, std::array<double, 2> ridges) {
  const Points x_white = nested_whitener(mean_products(x, x), ridges[0]);
  const Points y_white = nested_whitener(mean_products(y, y), ridges[1]);
  const Points between = product(Points(y_white.transpose()), product(mean_products(y, x), x_white));
  const Points x_axes = symmetric_eigensystem(mean_products(between, between)).vectors;
  Points y_axes = product(between, x_axes);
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

double median(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

}  // namespace infodim::dimension
