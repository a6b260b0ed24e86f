#include "bottleneck/tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "base/random.hpp"
#include "lattice/enumeration.hpp"

namespace infodim::bottleneck {
namespace {

double entropy(const Eigen::ArrayXd& shares) { return -(shares * shares.max(1e-300).log()).sum(); }

/// A term of KL(w, v), in the form that is never negative. The usual case, w = v within rounding, needs no logarithm.
double divergence_term(double w, double v) {
  if (w == 0 || v == 0) return v;
  return std::abs(w - v) < 1e-6 * v ? (w - v) * (w - v) / (2 * v) : w * std::log(w / v) - w + v;
}

}  // namespace

RealMatrix lattice_table(const lattice::Settings& settings) {
  const std::vector<double> weights = joint_weights(settings);
  const Eigen::Index rows = std::lround(std::pow(settings.model.states, settings.halves().x.size()));
  return RealMatrix::Map(weights.data(), rows, std::ssize(weights) / rows);
}

RealMatrix binned_normals(const RealMatrix& laws, std::span<const double> edges) {
  RealMatrix weights(laws.rows(), edges.size() + 1);
  for (Eigen::Index row = 0; row < laws.rows(); ++row) {
    const auto scaled = [&](size_t edge) { return (edges[edge] - laws(row, 0)) / laws(row, 1) / std::numbers::sqrt2; };
    for (size_t bin = 0; bin <= edges.size(); ++bin) {
      const double low = bin == 0 ? -INFINITY : scaled(bin - 1), high = bin == edges.size() ? INFINITY : scaled(bin);
      // Each tail is taken from its own side, where it keeps its digits.
      const double share = (low > 0 ? std::erfc(low) - std::erfc(high) : std::erfc(-high) - std::erfc(-low)) / 2;
      weights(row, bin) = share * (laws.cols() > 2 ? laws(row, 2) : 1);
    }
  }
  return weights;
}

Classified classify(const WorkedExample& example, const Dataset& samples) {
  constexpr int labels = WorkedExample::labels;
  using ByLabel = Eigen::Array<double, labels, 1>;
  const Eigen::Array<double, labels, Eigen::Dynamic> means = example.means();
  Classified found{RealMatrix::Zero(labels, labels), std::log(labels)};
  for (size_t row = 0; row < samples.x.rows; ++row) {
    ByLabel logits = ByLabel::Zero();
    for (int axis = 0; axis < example.latent; ++axis)
      logits -= (means.col(axis) - samples.x.reals[row * example.latent + axis]).square();
    int nearest = 0;
    const double largest = logits.maxCoeff(&nearest);
    logits = ((logits - largest) / (2 * example.sigma * example.sigma)).max(-300);
    const ByLabel odds = logits.exp();
    found.information -= (std::log(odds.sum()) - (odds * logits).sum() / odds.sum()) / samples.x.rows;
    ++found.counts(nearest, std::lround(samples.y.reals[row]));
  }
  return found;
}

Statistic minimal_statistic(const RealMatrix& weights, double tolerance) {
  // Conditionals within the tolerance give keys within it, so only those classes need a look.
  Random random({1, 8});
  const Eigen::RowVectorXd probe = Eigen::RowVectorXd::NullaryExpr(weights.cols(), [&] { return random.uniform(); });
  const double reach = tolerance + 1e-15 * weights.cols();
  std::multimap<double, int> classes;
  std::vector<Eigen::RowVectorXd> members;
  Statistic statistic(weights.rows(), -1);
  Eigen::RowVectorXd conditional;
  for (Eigen::Index row = 0; row < weights.rows(); ++row) {
    const double mass = weights.row(row).sum();
    if (mass == 0) continue;
    conditional = weights.row(row) / mass;
    const double key = conditional.dot(probe);
    int found = members.size();
    for (auto near = classes.lower_bound(key - reach); near != classes.end() && near->first <= key + reach; ++near) {
      if (near->second < found && (members[near->second] - conditional).lpNorm<1>() / 2 <= tolerance)
        found = near->second;
    }
    statistic[row] = found;
    if (found < members.size()) continue;
    classes.emplace(key, found);
    members.push_back(conditional);
  }
  return statistic;
}

Statistic statistic_from(const RealMatrix& weights, const std::vector<double>& labels) {
  std::map<double, int> classes;
  Statistic statistic(weights.rows(), -1);
  for (Eigen::Index row = 0; row < weights.rows(); ++row) {
    if (weights.row(row).sum() > 0) statistic[row] = classes.try_emplace(labels[row], classes.size()).first->second;
  }
  return statistic;
}

Statistic no_statistic(const RealMatrix& weights) {
  std::vector<double> labels(weights.rows());
  std::iota(labels.begin(), labels.end(), 0);
  return statistic_from(weights, labels);
}

Reduction reduce(const RealMatrix& weights, const Statistic& statistic) {
  RealMatrix sums = RealMatrix::Zero(std::ranges::max(statistic) + 1, weights.cols());
  for (Eigen::Index row = 0; row < weights.rows(); ++row) {
    if (statistic[row] >= 0) sums.row(statistic[row]) += weights.row(row);
  }
  const double total = sums.sum();
  const RealMatrix conditionals = sums.array().colwise() / sums.rowwise().sum().array();
  Reduction reduced;
  for (Eigen::Index row = 0; row < weights.rows(); ++row) {
    if (statistic[row] < 0) continue;
    const double mass = weights.row(row).sum();
    double divergence = 0, distance = 0;
    for (Eigen::Index column = 0; column < weights.cols(); ++column) {
      const double own = weights(row, column) / mass, shared = conditionals(statistic[row], column);
      divergence += divergence_term(own, shared);
      distance += std::abs(own - shared) / 2;
    }
    reduced.delta += mass / total * divergence;
    reduced.epsilon += mass / total * distance;
  }
  std::vector<Eigen::Index> filled;
  for (Eigen::Index column = 0; column < sums.cols(); ++column) {
    if (sums.col(column).sum() / total > 0) filled.push_back(column);
  }
  reduced.joint = sums(Eigen::placeholders::all, filled) / total;
  reduced.information = mutual_information(reduced.joint) + reduced.delta;
  const double others = filled.size() - 1.0, error = std::min(reduced.epsilon, others / (others + 1));
  reduced.bound = entropy(Eigen::Array2d(error, 1 - error)) + error * std::log(std::max(others, 1.0));
  return reduced;
}

double source_entropy(const RealMatrix& joint) { return entropy(joint.rowwise().sum()); }

double mutual_information(const RealMatrix& joint) {
  return std::max(
      source_entropy(joint) + entropy(joint.colwise().sum().transpose()) - entropy(joint.reshaped<Eigen::RowMajor>()),
      0.0);
}

}  // namespace infodim::bottleneck
