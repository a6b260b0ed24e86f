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

/// Set where a column differs from what it mostly is in the rows whose score has that sign. A row in which many differ
/// is one event, which the mean of all voters follows, and is left clear.
Columns flips_of(Columns columns, const Eigen::ArrayXf& score) {
  const Eigen::ArrayXf upper = (score > 0).cast<float>();
  const auto flips = [&](int column) -> Eigen::ArrayXf {
    throw_if_interrupted();
    const Eigen::ArrayXf values = columns.values(column);
    const auto usual = [&](const Eigen::ArrayXf& rows) {
      return std::round((values * rows).sum() / (rows.sum() + 1e-3F));
    };
    return (values - usual(upper) * upper - usual(1 - upper) * (1 - upper)).abs();
  };
  Eigen::ArrayXf crowds = Eigen::ArrayXf::Zero(columns.rows);
  for (int column = 0; column < columns.count; ++column) crowds += flips(column);
  const float most = 4 + crowds.mean() + 6 * std::sqrt(crowds.mean());
  for (int column = 0; column < columns.count; ++column) {
    const Eigen::ArrayXf own = flips(column);
    uint64_t* words = &columns.bits[size_t{1} * column * columns.words];
    std::fill_n(words, columns.words, 0);
    for (int row = 0; row < columns.rows; ++row)
      words[row / 64] |= uint64_t{own[row] > 0 && crowds[row] <= most} << row % 64;
  }
  return columns;
}

/// As in Good and Turing's rule, the pairs that flipped together just once, beyond those that chance explains, stand
/// for the coincidences that no fit can foresee. Each is worth its surprise. The count's noise is added in quadrature.
/// The truth lies between none of that and all, so half is the error.
double rare_nats(const Columns& flips, int x_width) {
  std::vector<double> shares(flips.count);
  for (int i = 0; i < flips.count; ++i) shares[i] = flips.share_with_both_set(i, i);
  double excess = 0, variance = 0;
  for (int i = 0; i < x_width; ++i) {
    throw_if_interrupted();
    for (int j = x_width; j < flips.count; ++j) {
      const double expected = flips.rows * shares[i] * shares[j];
      if (expected == 0 || expected >= 1) continue;
      const double surprise = -std::log(expected), chance = expected * std::exp(-expected);
      excess += ((std::lround(flips.rows * flips.share_with_both_set(i, j)) == 1) - chance) * surprise;
      variance += chance * surprise * surprise;
    }
  }
  return std::hypot(std::max(excess, 0.0), std::sqrt(variance)) / (2 * flips.rows);
}

}  // namespace

Links measure_links(const View& x, const View& y, Rows held_out) {
  const Columns columns(x, y, held_out);
  const int count = columns.count;
  Links links{columns.rows, Eigen::MatrixXf(count, count), Eigen::MatrixXf(count, count)};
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
  Eigen::ArrayXf flip_rate(
      count);  // The share of rows that depart from the factor, as one over the kurtosis of the rest.
  for (int i = 0; i < count; ++i) score += factor[i] * standardised(i);
  for (int i = 0; i < count; ++i) {
    const Eigen::ArrayXf squares = (standardised(i) - factor[i] * score).square();
    const float variance = squares.mean();
    spread[i] = std::sqrt(std::max(variance, least_variance));
    flip_rate[i] = variance > least_variance ? variance * variance / squares.square().mean() : 1.0F / links.rows;
  }

  for (int i = 0; i < count; ++i) {
    throw_if_interrupted();
    for (int j = 0; j <= i; ++j) {
      const float whole = links.correlation(i, j);
      const float left = (whole - factor_variance * factor[i] * factor[j]) / (spread[i] * spread[j]);
      // Taking the factor out also makes correlations of its own, so no more counts than was there before.
      const double z = std::min(whole > 0 ? left : -left, std::abs(whole)) * std::sqrt(links.rows);
      links.evidence(i, j) = links.evidence(j, i) = tempered(z, links.rows * flip_rate[i] * flip_rate[j]);
    }
  }
  links.rare_nats = rare_nats(flips_of(columns, score), x.width);
  return links;
}

}  // namespace infodim
