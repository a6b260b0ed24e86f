// `method: chain_rule`: the information between binary views, with no ceiling.
#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "base/error.hpp"
#include "data/source.hpp"
#include "estimators/chain_rule/chain_rule.hpp"
#include "experiment/method.hpp"

namespace infodim {
namespace {

Needs chain_rule_needs(const Values& task) {
  const Source& source = source_of(task);
  const Shape shape = source.finite_shape(task);
  const int folds = ChainRule::declared().read(task).folds;
  if (!shape.binary) {
    throw BadSetting(task.contains("noise") ? "noise" : "method",
                     "method: chain_rule needs binary views, or files with at most 16 values in a column, and noise or "
                     "real numbers make them continuous; use "
                     "noise: 0, or method: neural");
  }
  const double columns = shape.x_width + shape.y_width, rows = shape.rows;
  if (columns > chain_rule_most_columns) {
    throw BadSetting("method", fmt::format("method: chain_rule takes at most {} columns in both views together, and "
                                           "these have {}; on a lattice, use reduce: boundary",
                                           chain_rule_most_columns, columns));
  }
  if (shape.rows < 2 * folds) {
    throw BadSetting("N",
                     fmt::format("N = {} is too few for folds = {}, which need two rows each; raise N", rows, folds));
  }
  const double per_fold = shape.y_width * (4e-4 + rows * (6e-7 + 1e-10 * columns)) + 3e-11 * rows * columns * columns;
  return {source.seconds(task) + folds * per_fold, 9 * rows * (columns + 150) + 20 * columns * columns};
}

Record run_chain_rule(const Values& task, const Device& device) {
  const Source& source = source_of(task);
  const ChainRule settings = ChainRule::declared().read(task);
  const Dataset data = source.draw(task, 0, device);
  const ChainRuleEstimate estimate = estimate_by_chain_rule(data, settings, device);
  if (!std::isfinite(estimate.mi_bits)) throw std::runtime_error("a classifier's fit diverged");
  Record row{data.observables};
  row.values.insert({{"mi_bits", estimate.mi_bits},
                     {"mi_error_bits", estimate.mi_error_bits},
                     {"mi_test_bits", estimate.mi_test_bits}});
  if (estimate.unresolved) row.values["mi_caution"] = "unresolved";
  return row;
}

}  // namespace

Method chain_rule_method() {
  return {.name = "chain_rule",
          .help = "Sums classifiers' log losses over the columns of binary views. No ceiling, and no dimension.",
          .revision = 2,
          .settings = ChainRule::declared().settings(),
          .results = {{.name = "mi_bits",
                       .unit = "bits",
                       .help = "The information; for the chain rule, midway between training and held-out rows.",
                       .error = "mi_error_bits"},
                      {"mi_error_bits", "bits", "The error of mi_bits within one task."},
                      {"mi_test_bits", "bits", "The estimate on held-out rows."},
                      {"mi_caution", "",
                       "`unresolved` if the rows are too few to tell the chain rule's estimate from none.", 16,
                       Quantity::Kind::caution}},
          .needs = chain_rule_needs,
          .run = run_chain_rule};
}

}  // namespace infodim
