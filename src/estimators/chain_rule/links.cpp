#include "estimators/chain_rule/links.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/interrupt.hpp"

namespace infodim {
namespace {

constexpr int power_iterations = 20;
constexpr float least_variance = 1e-5;  // Of a standardised column. Anything less is rounding.

/// The training rows of both views, a column at a time.
struct Columns {
  int rows, count, words;
  std::vector<uint64_t> bits;  ///< [count][words].

  Columns(const View& x, const View& y, Rows held_out)
      : rows(x.rows - held_out.count),
        count(x.width + y.width),
        words((rows + 63) / 64),
        bits(size_t{1} * count * words) {
    for (int row = 0; row < rows; ++row) {
      throw_if_interrupted();
      const int from = row < held_out.first ? row : row + held_out.count;
      for (size_t column = 0; column < count; ++column) {
        const bool set = column < x.width ? x.bit(from, column) : y.bit(from, column - x.width);
        bits[column * words + row / 64] |= uint64_t{set} << row % 64;
      }
    }
  }

  /// As 0 and 1.
  Eigen::ArrayXf values(size_t column) const {
    return Eigen::ArrayXf::NullaryExpr(
        rows, [&](Eigen::Index row) { return static_cast<float>(bits[column * words + row / 64] >> row % 64 & 1); });
  }

  double share_with_both_set(size_t first, size_t second) const {
    int both = 0;
    for (int w = 0; w < words; ++w) both += std::popcount(bits[first * words + w] & bits[second * words + w]);
    return static_cast<double>(both) / rows;
  }
};

/// The leading eigenvector. Where no direction stands out, it matters little which one is found.
Eigen::VectorXf leading_factor(const Eigen::MatrixXf& correlation) {
  int start = 0;
  correlation.colwise().squaredNorm().maxCoeff(&start);
  Eigen::VectorXf factor = correlation.col(start);
  for (int i = 0; i < power_iterations; ++i) factor = (correlation * factor).normalized();
  return factor;
}

/// A count of coincidences lies `z` standard deviations above the `expected` one. A small count has a long upper
/// tail, so this gives the root of its Poisson deviance, which tends to z for a large one.
double tempered(double z, double expected) {
  const double excess = std::max(z, 0.0) * std::sqrt(expected);
  return std::sqrt(2 * std::max((expected + excess) * std::log1p(excess / expected) - excess, 0.0));
}

}  // namespace

Links measure_links(const View& x, const View& y, Rows held_out) {
  const Columns columns(x, y, held_out);
  const int count = columns.count;
  Links links{columns.rows, Eigen::MatrixXf(count, count), Eigen::MatrixXf(count, count), Eigen::ArrayXf(count)};
  Eigen::ArrayXd mean(count), scale(count);
  for (int i = 0; i < count; ++i) {
    throw_if_interrupted();
    mean[i] = columns.share_with_both_set(i, i);
    scale[i] = mean[i] > 0 && mean[i] < 1 ? 1 / std::sqrt(mean[i] * (1 - mean[i])) : 0;
    for (int j = 0; j <= i; ++j) {
      links.correlation(i, j) = links.correlation(j, i) =
          (columns.share_with_both_set(i, j) - mean[i] * mean[j]) * scale[i] * scale[j];
    }
  }

  const auto standardised = [&](int i) -> Eigen::ArrayXf {
    throw_if_interrupted();
    return (columns.values(i) - mean[i]) * scale[i];
  };
  const Eigen::VectorXf factor = leading_factor(links.correlation);
  const float factor_variance = factor.dot(links.correlation * factor);
  Eigen::ArrayXf score = Eigen::ArrayXf::Zero(links.rows), spread(count);
  for (int i = 0; i < count; ++i) score += factor[i] * standardised(i);
  for (int i = 0; i < count; ++i) {
    const Eigen::ArrayXf squares = (standardised(i) - factor[i] * score).square();
    const float variance = squares.mean();
    spread[i] = std::sqrt(std::max(variance, least_variance));
    links.flip_rate[i] = variance > least_variance ? variance * variance / squares.square().mean() : 1.0F / links.rows;
  }

  for (int i = 0; i < count; ++i) {
    throw_if_interrupted();
    for (int j = 0; j <= i; ++j) {
      const float whole = links.correlation(i, j);
      const float left = (whole - factor_variance * factor[i] * factor[j]) / (spread[i] * spread[j]);
      // Taking the factor out also makes correlations of its own, so no more counts than was there before.
      const double z = std::min(whole > 0 ? left : -left, std::abs(whole)) * std::sqrt(links.rows);
      links.evidence(i, j) = links.evidence(j, i) = tempered(z, links.rows * links.flip_rate[i] * links.flip_rate[j]);
    }
  }
  return links;
}

}  // namespace infodim
