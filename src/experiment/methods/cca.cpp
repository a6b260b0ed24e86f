// `method: cca`: the information that linear projections show.
#include <fmt/format.h>

#include <cmath>

#include "base/error.hpp"
#include "data/dataset.hpp"
#include "data/source.hpp"
#include "estimators/classical/cca.hpp"
#include "estimators/neural/settings.hpp"
#include "experiment/method.hpp"

namespace infodim {
namespace {

Needs cca_needs(const Values& task) {
  const Source& source = source_of(task);
  const Shape shape = source.finite_shape(task);
  Holdout::declared().read(task).rows_of(shape);
  if (const int widest = std::max(shape.x_width, shape.y_width); widest > cca_most_columns) {
    throw BadSetting("method", fmt::format("method: cca takes at most {} columns in a view, and one has {}; use "
                                           "smaller views, or method: neural",
                                           cca_most_columns, widest));
  }
  const double columns = shape.x_width + shape.y_width;
  return {source.seconds(task) + columns * columns * (1e-10 * shape.rows + 3e-10 * columns),
          shape.bytes() + 24 * columns * columns,
          {{"spectrum", static_cast<int>(number(task, "kz"))}}};
}

Record run_cca(const Values& task, const Device& device) {
  const Source& source = source_of(task);
  const Dataset data = source.draw(task, Holdout::declared().read(task).rows_of(source.shape(task)), device);
  const Cca found = canonical_correlations(data, static_cast<int>(number(task, "kz")));
  Record row{data.observables, {{"spectrum", found.correlations}}};
  row.values.insert({{"mi_bits", found.mi_bits}, {"mi_test_bits", found.mi_test_bits}});
  if (found.saturated) row.values["mi_caution"] = "saturated";
  return row;
}

}  // namespace

Method cca_method() {
  Setting pairs = setting_of<Architecture>("kz");
  pairs.help = "The most canonical correlations that count.";
  pairs.conditions.clear();
  return {
      .name = "cca",
      .help = "Canonical correlation analysis, which is right only for jointly normal views.",
      .revision = 1,
      .settings = {pairs, setting_of<Holdout>("test")},
      .results = {{"mi_bits", "bits", "−½ Σ log₂(1 − ρ²) on the training rows, which reads high if they are few."},
                  {"mi_test_bits", "bits", "The fitted normal model's mean log density ratio on the held-out rows."},
                  {"mi_caution", "", "`saturated` if a correlation is 1 within rounding, so that the sum is arbitrary.",
                   16, Quantity::Kind::caution}},
      .series = {{"spectrum", "", "The canonical correlations, descending."}},
      .needs = cca_needs,
      .run = run_cca,
      .uses_gpu = false};
}

}  // namespace infodim
