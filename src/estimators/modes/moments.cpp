#include "estimators/modes/moments.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "kernels/cpu/doubles.hpp"

namespace infodim::modes {
namespace {

/// The embeddings are single precision, so a direction with less of their variance is rounding.
constexpr double least_variance = 1e-8;

void add_squares(const Features& rows, Features& sums) {
  const size_t size = rows.cols();
  kernels::cpu::add_product({rows.data(), size, static_cast<size_t>(rows.rows()), 1, size}, rows.data(), size,
                            sums.data());
}

}  // namespace

void add_product(const Eigen::Ref<const Features>& left, const Features& right, Features& sums) {
  const size_t rows = left.rows(), columns = left.cols();
  kernels::cpu::add_product({left.data(), rows, columns, columns, 1}, right.data(), right.cols(), sums.data());
}

Features Eigenmodes::of(const Features& slices) const {
  Features values = (-mean.lazyProduct(vectors)).eval().replicate(slices.rows(), 1);
  add_product(slices, vectors, values);
  return values;
}

Moments::Moments(int size)
    : sums_(Eigen::RowVectorXd::Zero(size)), squares_(Features::Zero(size, size)), step_squares_(squares_) {}

void Moments::add(const Features& slices, int lag) {
  const Eigen::Index pairs = slices.rows() - lag;
  slices_ += slices.rows();
  steps_ += pairs;
  for (const auto& row : slices.rowwise()) sums_ += row;
  add_squares(slices, squares_);
  add_squares(slices.bottomRows(pairs) - slices.topRows(pairs), step_squares_);
}

Eigenmodes Moments::modes(int most) const {
  if (!squares_.allFinite()) throw std::runtime_error("training diverged; lower learning_rate");
  Eigenmodes found{sums_ / slices_};
  const Eigen::MatrixXd covariance = squares_ / slices_ - found.mean.transpose().lazyProduct(found.mean);
  found.vectors.resize(covariance.rows(), 0);
  if (covariance.trace() <= least_variance * found.mean.squaredNorm()) return found;

  const Eigen::MatrixXd white = whitener(covariance, least_variance);
  const Eigen::MatrixXd half = step_squares_.lazyProduct(white) / (2 * steps_);
  const Eigensystem losses = symmetric_eigensystem(white.transpose().lazyProduct(half));
  std::vector<int> order(losses.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int k) { return std::abs(1 - losses.values[k]); });
  order.resize(std::min<size_t>(order.size(), most));
  const Eigen::MatrixXd kept = losses.vectors(Eigen::placeholders::all, order);
  found.vectors = white.lazyProduct(kept);
  found.correlations = 1 - losses.values(order).array();
  return found;
}

}  // namespace infodim::modes
