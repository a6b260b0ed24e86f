// The methods that need no training: `cca`, `levina_bickel`, `two_nn` and `circle_bound`.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "base/error.hpp"
#include "data/dataset.hpp"
#include "data/source.hpp"
#include "estimators/classical/classical.hpp"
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

Needs neighbours_needs(const Values& task) {
  const Source& source = source_of(task);
  const Shape shape = source.finite_shape(task);
  const double rows = std::min(shape.rows, intrinsic_most_rows), columns = shape.x_width + shape.y_width;
  return {source.seconds(task) + rows * rows * (8e-9 + 3e-11 * columns), shape.bytes() + rows * (6 * columns + 2000)};
}

Record run_neighbours(const Values& task, const Device& device) {
  const bool is_two_nn = text(task, "method") == "two_nn";
  const Dataset data = source_of(task).draw(task, 0, device);
  const int neighbours = is_two_nn ? 2 : LevinaBickel::declared().read(task).neighbours;
  const IntrinsicDimension x = intrinsic_dimension(data.x, neighbours), y = intrinsic_dimension(data.y, neighbours);
  const double d_x = is_two_nn ? x.two_nn : x.levina_bickel, d_y = is_two_nn ? y.two_nn : y.levina_bickel;
  if (!std::isfinite(d_x + d_y)) {
    throw std::runtime_error(
        "too few rows are distinct, or their distances are tied, as those of spins are; use method: neural");
  }
  Record row{data.observables};
  row.values.insert({{"d_eff", (d_x + d_y) / 2}, {"d_x", d_x}, {"d_y", d_y}, {"copies", 1.0 * (x.copies + y.copies)}});
  return row;
}

Method neighbour_method(const std::string& name, const std::string& help, const std::vector<Setting>& settings) {
  return {.name = name,
          .help = help + " It measures each view alone, noise included, on at most 20,000 rows.",
          .revision = 1,
          .settings = settings,
          .results = {{"d_eff", "", "The mean of d_x and d_y.", 0, Quantity::Kind::dimension},
                      {"d_x", "", "The intrinsic dimension of X.", 0, Quantity::Kind::dimension},
                      {"d_y", "", "That of Y.", 0, Quantity::Kind::dimension},
                      {"copies", "rows", "Dropped from the two views, as copies or near-copies of another row."}},
          .needs = neighbours_needs,
          .run = run_neighbours,
          .uses_gpu = false};
}

Needs circle_bound_needs(const Values& task) {
  if (text(task, "source") != "gaussian") throw BadSetting("method", "method: circle_bound needs source: gaussian");
  return {0.1};
}

Record run_circle_bound(const Values& task, const Device& /*device*/) {
  const double bits = number(task, "bits"), pairs = number(task, "latent");
  const Circle best = best_circle(bits / pairs);
  return {{{"mi_bits", pairs * best.mi_bits},
           {"mi_gap_bits", bits - pairs * best.mi_bits},
           {"circle_lambda", best.lambda},
           {"circle_kappa", best.kappa},
           {"mi_true_bits", bits}}};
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

Method levina_bickel_method() {
  return neighbour_method("levina_bickel", "Levina and Bickel's maximum-likelihood dimension.",
                          settings_of<LevinaBickel>());
}

Method two_nn_method() {
  return neighbour_method("two_nn", "Facco et al.'s dimension, from the two nearest neighbours.", {});
}

Method circle_bound_method() {
  return {
      .name = "circle_bound",
      .help = "The best estimate of the critic λ cos κ(u − v) on each pair of `source: gaussian`. It needs no samples.",
      .revision = 1,
      .ignores = {"N", "map", "observed", "noise", "standardise"},
      .defaults = {{"latent", 1.0}},
      .results = {{"mi_bits", "bits", "The information that it shows."},
                  {"mi_gap_bits", "bits", "How far that falls short of the truth."},
                  {"circle_lambda", "", "The best λ."},
                  {"circle_kappa", "", "The best κ."}},
      .needs = circle_bound_needs,
      .run = run_circle_bound,
      .uses_gpu = false};
}

}  // namespace infodim
