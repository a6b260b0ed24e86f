#include <algorithm>
#include <cmath>
#include <numeric>

#include "estimators/dimension/steps.hpp"

namespace infodim::dimension {
namespace {

constexpr int most_points = 1000, neighbours = 8;

/// Two peaks are apart if the points between them lie this much farther from their neighbours than at either peak.
constexpr double least_valley = 1.6;

/// For each point, its clump from 0, or -1 for a stray. Points join their densest neighbour, from the densest down, and
/// clumps that meet above a shallow valley merge. Structure finer than `blur` is noise.
std::vector<int> clumps_of(const Points& points, double blur) {
  const int count = static_cast<int>(points.rows());
  const Points distances = squared_distances(points, points);
  std::vector<std::vector<int>> near(count);
  std::vector<double> spacing(count);
  for (int point = 0; point < count; ++point) {
    std::vector<double> nearest(neighbours + 1);
    std::ranges::partial_sort_copy(std::span(&distances(point, 0), count), nearest);
    spacing[point] = std::sqrt(nearest.back() + blur * blur);
    for (int other = 0; other < count; ++other) {
      if (distances(point, other) <= std::max(nearest.back(), blur * blur)) near[point].push_back(other);
    }
  }
  std::vector<int> order(count), parents(count, -1);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int point) { return spacing[point]; });
  const auto peak_of = [&](int point) {
    while (parents[point] != point) point = parents[point] = parents[parents[point]];
    return point;
  };
  for (const int point : order) {
    std::erase_if(near[point], [&](int other) { return parents[other] < 0; });
    parents[point] = near[point].empty() ? point : std::ranges::min(near[point], {}, [&](int i) { return spacing[i]; });
    for (const int other : near[point]) {
      const auto [high, low] =
          std::ranges::minmax({peak_of(point), peak_of(other)}, {}, [&](int i) { return spacing[i]; });
      if (spacing[point] < least_valley * spacing[low]) parents[low] = high;
    }
  }
  std::vector<int> sizes(count), numbers(count, -1), clumps(count);
  for (int point = 0; point < count; ++point) ++sizes[peak_of(point)];
  for (int point = 0, next = 0; point < count; ++point) numbers[point] = sizes[point] >= neighbours ? next++ : -1;
  for (int point = 0; point < count; ++point) clumps[point] = numbers[peak_of(point)];
  return clumps;
}

/// Each row's nearest.
std::vector<int> assigned(const Points& points, const Points& centres) {
  const Points distances = squared_distances(points, centres);
  std::vector<int> nearest(points.rows());
  for (int row = 0; row < points.rows(); ++row) distances.row(row).minCoeff(&nearest[row]);
  return nearest;
}

/// Of these rows, by their labels.
Points means_of(const Points& points, const std::vector<int>& labels, int count) {
  Points sums = Points::Zero(count, points.cols());
  Eigen::VectorXd sizes = Eigen::VectorXd::Constant(count, 1e-9);
  for (int row = 0; row < points.rows(); ++row) {
    if (labels[row] < 0) continue;
    sums.row(labels[row]) += points.row(row);
    ++sizes[labels[row]];
  }
  return sizes.cwiseInverse().asDiagonal() * sums;
}

/// Along the direction in which the training rows agree most, once each state's mean is taken away.
Agreement within_states(const PairedRows& modes, const std::vector<int>& states, int count) {
  std::array<Points, 2> residuals;
  for (const int side : {0, 1}) {
    const Points means = means_of(modes.views[side], states, count);
    residuals[side] = Points::Zero(modes.rows(), modes.columns());
    for (int row = 0; row < modes.rows(); ++row) {
      if (states[row] >= 0) residuals[side].row(row) = modes.views[side].row(row) - means.row(states[row]);
    }
  }
  const int train = modes.train_rows, held = modes.held_rows();
  const Eigen::MatrixXd cross = mean_products(residuals[0].topRows(train), residuals[1].topRows(train));
  const Points axis = symmetric_eigensystem(cross + cross.transpose()).vectors.col(0);
  return agreement(product(residuals[0].bottomRows(held), axis), product(residuals[1].bottomRows(held), axis),
                   std::span(modes.stretches).last(held));
}

}  // namespace

int count_states(const SharedModes& shared) {
  // Weak modes are mostly noise, which would blur the clumps that the strong ones show.
  Eigen::VectorXd weights(shared.values.columns());
  for (int mode = 0; mode < weights.size(); ++mode) weights[mode] = std::pow(shared.held_out[mode].correlation, 2);
  const Points weighting = weights.asDiagonal();
  const PairedRows cloud = shared.values.mapped({weighting, weighting});

  // The views' mean, on the last rows, which are held out. Those on which they disagree most would bridge the clumps.
  const int last = std::min(cloud.rows(), most_points);
  const PointRows x = cloud.views[0].bottomRows(last), y = cloud.views[1].bottomRows(last);
  const Eigen::VectorXd gaps = (x - y).rowwise().norm();
  const double usual = median({gaps.begin(), gaps.end()}), finest = 0.02 * weights.maxCoeff();
  std::vector<int> agreeing;
  for (int row = 0; row < last; ++row) {
    if (gaps[row] <= 1.5 * usual + finest) agreeing.push_back(row);
  }
  const Points points = (x + y)(agreeing, Eigen::placeholders::all) / 2;
  const std::vector<int> clumps = clumps_of(points, 0.3 * usual + finest);
  const int count = std::ranges::max(clumps) + 1;
  if (count < 2) return 0;

  const Points centres = means_of(points, clumps, count);
  std::vector<int> states = assigned(cloud.views[0], centres);
  const std::vector<int> others = assigned(cloud.views[1], centres);
  for (int row = 0; row < cloud.rows(); ++row) states[row] = states[row] == others[row] ? states[row] : -1;
  const Agreement within = within_states(shared.values, states, count);
  if (2 * std::ranges::count(states, -1) > cloud.rows()) return 0;
  return within.sigmas() > 3 && (within.covariance > least_new_covariance || within.correlation > 0.25) ? 0 : count;
}

}  // namespace infodim::dimension
