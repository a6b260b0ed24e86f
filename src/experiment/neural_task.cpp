#include "experiment/neural_task.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "data/holdout.hpp"
#include "estimator/evaluation.hpp"
#include "estimator/spectrum.hpp"
#include "estimator/tuned_critic.hpp"

namespace infodim {
namespace {

constexpr int longest_curve = 1000;

std::vector<double> thinned(const std::vector<double>& curve, size_t stride) {
  std::vector<double> kept;
  for (size_t epoch = stride; epoch <= curve.size(); epoch += stride) kept.push_back(curve[epoch - 1]);
  return kept;
}

}  // namespace

NeuralTask::NeuralTask(const Values& task)
    : source(source_of(task)),
      shape(source.shape(task)),
      held_out(Holdout::declared().read(task).rows_of(shape.rows)),
      architecture(Architecture::declared().read(task)),
      training(Training::declared().read(task)) {}

Needs NeuralTask::needs(const Values& task) const {
  const double weights = count_weights(layer_shapes(architecture, shape.x_width, shape.y_width));
  const double batch = training.batch_rows(train_rows()), block = std::min(training.eval_batch, held_out);
  const double inputs = shape.x_width + shape.y_width;
  const double per_pair = has_tuned_path(architecture) ? architecture.head_width : 100.0 * architecture.head_width;
  // Early stopping usually ends a trial soon after its patience could first run out.
  const double epochs = training.patience > 0 ? std::min(training.epochs, training.patience + 12) : training.epochs;
  const double operations = epochs * (train_rows() * ((shape.binary ? 4 : 6) * weights + 6 * batch * per_pair) +
                                      held_out * (2 * weights + 3 * block * per_pair));
  const double data_bytes = shape.rows * inputs * (shape.binary ? 0.25 : 4.125);
  const double model_bytes = 4 * weights * (6 + training.smooth / 2.0) + 4 * batch * (batch + inputs);
  const double pair_bytes = has_tuned_path(architecture) ? 0 : 32 * std::max(batch * batch, 0x1p17) * architecture.kz;

  Needs needs{source.seconds(task) + operations / 1e11, data_bytes + model_bytes + pair_bytes};
  const int points = std::min(training.epochs, longest_curve);
  needs.series_lengths = {{"spectrum", architecture.kz}, {"test_curve", points}};
  if (training.trace) needs.series_lengths.insert({{"train_curve", points}, {"dimension_curve", points}});
  return needs;
}

Record NeuralTask::row(const Estimate& estimate, Values observables) const {
  const auto finite = [](double value) { return std::isfinite(value); };
  if (!finite(estimate.mi_bits) || !std::ranges::all_of(estimate.spectrum, finite)) {
    throw std::runtime_error("training diverged; lower learning_rate");
  }
  const size_t epochs = estimate.test_curve_bits.size(), stride = (epochs + longest_curve - 1) / longest_curve;
  Record row{{
      {"mi_bits", estimate.mi_bits},
      {"mi_test_bits", estimate.mi_test_bits()},
      {"mi_ceiling_bits", ceiling_bits({0, train_rows()}, training.eval_batch)},
      {"mi_test_ceiling_bits", ceiling_bits({0, held_out}, training.eval_batch)},
      {"d_eff", participation_ratio(estimate.spectrum)},
      {"d_eig", participation_ratio(estimate.spectrum, 2)},
      {"d_entropy", entropy_dimension(estimate.spectrum)},
      {"best_epoch", static_cast<double>(estimate.best_epoch)},
      {"epochs_run", static_cast<double>(epochs)},
      {"curve_stride", static_cast<double>(stride)},
  }};
  row.values.merge(observables);
  row.series = {{"spectrum", estimate.spectrum}, {"test_curve", thinned(estimate.test_curve_bits, stride)}};
  if (training.trace) {
    row.series["train_curve"] = thinned(estimate.train_curve_bits, stride);
    row.series["dimension_curve"] = thinned(estimate.dimension_curve, stride);
  }
  return row;
}

std::vector<Quantity> neural_results() {
  return {
      {"mi_bits", "bits", "The information; for a critic, on the training rows at the best epoch."},
      {"mi_test_bits", "bits", "The critic's estimate on the held-out rows at the best epoch."},
      {"d_eff", "", "(Σσ)² / Σσ², over the spectrum σ. Meaningless where there is no information."},
      {"d_eig", "", "(Σσ²)² / Σσ⁴."},
      {"d_entropy", "", "exp of the entropy of σ / Σσ."},
      {"mi_ceiling_bits", "bits", "The most that the critic's mi_bits can show."},
      {"mi_test_ceiling_bits", "bits", "The most that mi_test_bits can show."},
      {"best_epoch", "epochs", "The first maximum of the smoothed held-out curve, counted from 1."},
      {"epochs_run", "epochs", "How long training went on."},
      {"curve_stride", "epochs", "Point i of a curve, from 0, is epoch (i + 1) × curve_stride."},
  };
}

std::vector<Quantity> neural_series() {
  return {
      {"spectrum", "", "The singular values of the embeddings' cross-covariance, descending."},
      {"test_curve", "bits", "The held-out estimate by epoch."},
      {"train_curve", "bits", "The training estimate by epoch, under `trace`."},
      {"dimension_curve", "", "d_eff by epoch, under `trace`."},
  };
}

}  // namespace infodim
