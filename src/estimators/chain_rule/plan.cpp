// Orders the columns of Y, and chooses what each is predicted from, by their correlations on the training rows alone.
#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <boost/math/distributions/normal.hpp>
#include <cmath>
#include <numeric>
#include <span>

#include "base/interrupt.hpp"
#include "data/dataset.hpp"
#include "estimators/chain_rule/chain_rule.hpp"

namespace infodim {
namespace {

/// How strongly each pair of columns is linked. X's columns are numbered first, then Y's.
struct Links {
  int rows = 0;                 ///< Those that were read.
  Eigen::MatrixXf correlation;  ///< 0 for a constant column.
  /// In standard errors: the evidence that a pair agrees beyond what the columns' leading common factor explains.
  /// In an ordered system that factor correlates all pairs alike, and would hide which are close.
  Eigen::MatrixXf evidence;
  /// The error from pairs of X and Y that depart from that factor together too rarely to be learnt.
  double rare_nats = 0;
};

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

/// From all rows but `held_out`.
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
  // The share of rows that depart from the factor, as one over the kurtosis of the rest.
  Eigen::ArrayXf flip_rate(count);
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

/// So many voters are inputs by themselves. Later ones go in runs of this length, then twice that, and so on.
constexpr int lone_voters = 8;

/// From the column most linked to X, always on to the one most linked to those just visited. A column's close
/// neighbours then screen it from the rest, which keeps its distribution near what a small classifier can fit.
std::vector<int> walk_through_y(const Links& links, int x_width) {
  constexpr float memory = 0.9;
  const auto y_width = links.evidence.rows() - x_width;
  std::vector<int> left(y_width), order;
  std::iota(left.begin(), left.end(), x_width);
  Eigen::ArrayXf pull = links.evidence.leftCols(x_width).rowwise().maxCoeff();
  while (!left.empty()) {
    const auto next = std::ranges::max_element(left, {}, [&](int column) { return pull[column]; });
    pull = memory * pull + links.evidence.col(*next).array().square();
    order.push_back(*next);
    left.erase(next);
  }
  return order;
}

/// Only voters whose evidence passes `least_evidence` are told apart: a ranking by chance would be learnt as fact.
Classifier classifier_for(int target, bool sees_x, std::span<const int> known, const Links& links,
                          double least_evidence) {
  Classifier classifier{target, sees_x};
  std::vector<Voter>& voters = classifier.voters;
  for (const int column : known) {
    const float correlation = links.correlation(column, target);
    if (std::abs(correlation) * std::sqrt(links.rows) > voter_threshold) {
      voters.push_back({column, std::copysign(1.0F, correlation)});
    }
  }
  const auto evidence = [&](Voter voter) { return links.evidence(voter.column, target); };
  std::ranges::stable_sort(voters, std::greater(), evidence);
  const auto ranked = static_cast<int>(std::ranges::count_if(
      voters, [&](Voter voter) { return voters.size() <= lone_voters || evidence(voter) > least_evidence; }));
  for (int end = 0; end < ranked;) {
    end = std::min(end < lone_voters ? end + 1 : 2 * end, ranked);
    classifier.run_ends.push_back(end);
  }
  return classifier;
}

/// Of a column with no voter in X: what it shares with the columns that came near, less what chance brings as near.
double faint_nats(int target, const Links& links, int x_width) {
  const double chance = 0.1, near = -quantile(boost::math::normal(), chance / 2 / x_width);
  const Eigen::ArrayXd squares =
      links.rows * links.correlation.col(target).head(x_width).cast<double>().array().square();
  const double best = squares.maxCoeff();
  return ((best > near * near ? best : 0) - chance * (near * near + 2)) / (2 * links.rows);
}

}  // namespace

ChainRulePlan plan_chain_rule(const View& x, const View& y, Rows held_out) {
  const Links links = measure_links(x, y, held_out);
  // About one column of all passes by chance.
  const double least_evidence = -quantile(boost::math::normal(), 1.0 / (x.width + y.width));
  const std::vector<int> order = walk_through_y(links, x.width);
  std::vector<int> columns(x.width);
  std::iota(columns.begin(), columns.end(), 0);
  columns.insert(columns.end(), order.begin(), order.end());

  ChainRulePlan plan;
  double faint = 0;
  for (int place = x.width; place < columns.size(); ++place) {
    throw_if_interrupted();
    const std::span known = std::span(columns).first(place);
    Classifier without_x = classifier_for(columns[place], false, known.subspan(x.width), links, least_evidence);
    Classifier with_x = classifier_for(columns[place], true, known, links, least_evidence);
    if (with_x.voters.size() == without_x.voters.size()) {
      faint += faint_nats(columns[place], links, x.width);
      continue;
    }
    plan.classifiers.push_back(std::move(without_x));
    plan.classifiers.push_back(std::move(with_x));
  }
  plan.missed_nats = links.rare_nats + std::max(faint, 0.0);
  return plan;
}

}  // namespace infodim
