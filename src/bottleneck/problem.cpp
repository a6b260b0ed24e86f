#include "bottleneck/problem.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/error.hpp"

namespace infodim::bottleneck {

constexpr int most_row_starts = 256;

Problem::Problem(const Table& joint) : joint(joint), source(joint.rowwise().sum()), target(joint.colwise().sum()) {
  if (joint.rows() > most_classes || joint.cols() > most_targets) {
    throw BadInput(
        fmt::format("the reduced table is {} × {}, past the limits of {} × {}; merge rows with --merge-tolerance or "
                    "--statistic, or bin the target",
                    joint.rows(), joint.cols(), most_classes, most_targets));
  }
  conditionals = joint.array().colwise() / source.array().max(1e-300);
}

Table Problem::scores(const Table& decoders) const {
  const Table log_ratios = (decoders.array().rowwise() / target.array()).max(1e-300).log();
  return conditionals * log_ratios.transpose();
}

Table Problem::starts(int mixtures, Random& random) const {
  std::vector<int> rows = random.permutation(joint.rows());
  rows.resize(std::min<size_t>(rows.size(), most_row_starts));
  Table shares = Table::NullaryExpr(mixtures, joint.rows(), [&] { return 3 * random.normal(); });
  softmax_rows(shares);
  Table decoders(rows.size() + mixtures, joint.cols());
  decoders << conditionals(rows, Eigen::placeholders::all), Table(shares * conditionals);
  return decoders;
}

Eigen::VectorXd softmax_rows(Table& logits) {
  Eigen::VectorXd log_sums(logits.rows());
  for (Eigen::Index row = 0; row < logits.rows(); ++row) {
    auto values = logits.row(row).array();
    const double largest = values.maxCoeff();
    // The floor keeps later products clear of denormal numbers, which are slow.
    values = (values - largest).max(-300).exp();
    const double sum = values.sum();
    values *= 1 / sum;
    log_sums[row] = largest + std::log(sum);
  }
  return log_sums;
}

}  // namespace infodim::bottleneck
