#include "estimators/chain_rule/inputs.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <cmath>
#include <numeric>
#include <span>

#include "base/interrupt.hpp"
#include "estimators/chain_rule/links.hpp"

namespace infodim {
namespace {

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
