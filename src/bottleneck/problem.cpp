#include "bottleneck/problem.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "kernels/cpu/doubles.hpp"

namespace infodim::bottleneck {

Problem::Problem(const RealMatrix& joint) : joint(joint), source(joint.rowwise().sum()), target(joint.colwise().sum()) {
  if (joint.rows() > most_classes || joint.cols() > most_targets) {
    throw BadInput(
        fmt::format("the reduced table is {} × {}, past the limits of {} × {}; merge rows with --merge-tolerance or "
                    "--statistic, or bin the target",
                    joint.rows(), joint.cols(), most_classes, most_targets));
  }
  conditionals = joint.array().colwise() / source.array().max(1e-300);
  divergences = divergences_of(conditionals, target);
}

RealMatrix Problem::scores(const RealMatrix& decoders) const {
  RealMatrix log_ratios = (decoders.array().rowwise() / target.array()).max(1e-300).transpose();
  kernels::cpu::take_logarithms({log_ratios.data(), static_cast<size_t>(log_ratios.size())});
  return product(conditionals, log_ratios);
}

RealMatrix Problem::starts(int mixtures, Random& random) const {
  std::vector<int> rows = random.permutation(joint.rows());
  rows.resize(std::min<size_t>(rows.size(), most_row_starts));
  RealMatrix shares = RealMatrix::NullaryExpr(mixtures, joint.rows(), [&] { return 3 * random.normal(); });
  softmax_rows(shares);
  RealMatrix decoders(rows.size() + mixtures, joint.cols());
  decoders << conditionals(rows, Eigen::placeholders::all), RealMatrix(shares * conditionals);
  return decoders;
}

RealMatrix product(const RealMatrix& left, const RealMatrix& right, Left how) {
  const size_t rows = left.rows(), columns = left.cols();
  using kernels::cpu::StridedDoubles;
  const StridedDoubles first = how == Left::transposed ? StridedDoubles{left.data(), columns, rows, 1, columns}
                                                       : StridedDoubles{left.data(), rows, columns, columns, 1};
  RealMatrix sums = RealMatrix::Zero(first.rows, right.cols());
  kernels::cpu::add_product(first, right.data(), right.cols(), sums.data());
  return sums;
}

Eigen::ArrayXd divergences_of(const RealMatrix& shares, const Eigen::RowVectorXd& reference) {
  return (shares.array() * (shares.array().rowwise() / reference.array()).max(1e-300).log()).rowwise().sum();
}

Eigen::VectorXd softmax_rows(RealMatrix& logits) {
  constexpr double least_log = -300;  // It keeps later products clear of denormal numbers, which are slow.
  Eigen::VectorXd log_sums(logits.rows());
  for (Eigen::Index row = 0; row < logits.rows(); ++row) {
    log_sums[row] = kernels::cpu::softmax({logits.row(row).data(), static_cast<size_t>(logits.cols())}, least_log);
  }
  return log_sums;
}

}  // namespace infodim::bottleneck
