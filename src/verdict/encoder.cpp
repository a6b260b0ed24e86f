#include "verdict/encoder.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "data/recordings/prepare.hpp"
#include "kernels/training.hpp"

namespace infodim::verdict {
namespace {

constexpr int most_rows_for_axes = 20'000;

Points stacked(const Points& weights, const Points& bias) {
  Points layer(weights.rows() + 1, weights.cols());
  layer << weights, bias;
  return layer;
}

Encoder without_network(const Study& study, const Side& side) {
  const Recording& own = *side.recording;
  const RecordingSettings& settings = study.settings;
  const auto fences = study.fences.find(own.name);
  return {
      .reading = {.images = own.image_height > 0 && own.shape.size() == 3,
                  .components = settings.components,
                  .bin = settings.bin,
                  .ignore_trials = settings.ignore_trials,
                  .categories = own.are_categories ? Reading::Categories::yes : Reading::Categories::no},
      .width = own.width,
      .trial_length = own.trial_starts.empty() && study.pairs.trial_firsts.size() > 1 ? study.pairs.trial_firsts[1] : 0,
      .column_labels = own.column_labels,
      .offsets = own.offsets,
      .units = own.units,
      .fences = fences == study.fences.end() ? std::vector<Extremes::Fence>() : fences->second,
      .remove_mean_response = settings.remove_mean_response,
      .detrend = settings.detrend,
      .side = {nullptr, side.columns, side.offset, side.window}};
}

}  // namespace

Points affine(const Points& values, const Points& layer) {
  return product(values, layer.topRows(layer.rows() - 1)).rowwise() + layer.row(layer.rows() - 1);
}

Points Encoder::encode(const std::shared_ptr<const Recording>& recording, std::span<const int> starts) const {
  const Side own{recording, side.columns, side.offset, side.window};
  const Standardiser standardiser(moments);
  Points outputs(starts.size(), layers.back().cols());
  for (size_t first = 0; first < starts.size(); first += 256) {
    throw_if_interrupted();
    RowMajor<float> inputs(std::min<size_t>(256, starts.size() - first), own.width());
    for (int row = 0; row < inputs.rows(); ++row) {
      own.read(starts[first + row], &inputs(row, 0));
      standardiser(&inputs(row, 0));
    }
    Points values = affine(inputs.cast<double>(), layers[0]);
    for (const Points& layer : std::span(layers).subspan(1))
      values = affine(values.cwiseMax(kernels::leaky_slope * values), layer);
    outputs.middleRows(first, values.rows()) = values;
  }
  return outputs;
}

Pairs Encoder::samples_of(Recording recording) const {
  if (recording.width != width || recording.units.size() != units.size()) {
    throw BadInput(
        fmt::format("{} has {}, but the encoder was trained on {} features{}; give the same columns, in the same form",
                    recording.name, recording.describe(), width, units.empty() ? " of frames" : ""));
  }
  for (size_t column = 0; column < std::min(column_labels.size(), recording.column_labels.size()); ++column) {
    const std::string &trained = column_labels[column], &own = recording.column_labels[column];
    if (own != trained && own.starts_with('\'') && trained.starts_with('\''))
      throw BadInput(fmt::format(
          "{}: column {} stands where the encoder was trained on {}; give the same columns, in the same order",
          recording.name, own, trained));
  }
  for (size_t cell = 0; cell < recording.values.size(); ++cell) {
    const size_t column = cell % width;
    const double shift = recording.offsets[column] - offsets[column];
    recording.values[cell] =
        static_cast<float>((shift + recording.units[column] * recording.values[cell]) / units[column]);
  }
  const Side own{fences.empty() ? std::make_shared<const Recording>(std::move(recording)) : tamed(recording, fences),
                 side.columns, side.offset, side.window};
  Pairs pairs{own, own};
  const bool needs_trials = own.recording->trial_starts.empty() && (remove_mean_response || pairs.span() > 1);
  pairs.find_samples(needs_trials ? trial_length : 0);
  if (remove_mean_response) infodim::remove_mean_response(pairs);
  if (detrend) infodim::detrend(pairs);
  return pairs;
}

std::array<Encoder, 2> encoders_of(const Study& study, const Trial& trial, const Estimate& estimate) {
  std::array<ColumnMoments, 2> moments;
  std::vector<int> starts = study.samples(trial);
  starts.resize(std::min(study.dataset(trial, &moments).train_rows, most_rows_for_axes));
  for (int& sample : starts) sample = study.pairs.starts[sample];

  const std::array<Side, 2> sides = study.sides(trial);
  const size_t depth = estimate.architecture.depth + 1;
  std::array<Encoder, 2> encoders;
  std::array<Points, 2> outputs;
  for (const int view : {0, 1}) {
    Encoder& own = encoders[view] = without_network(study, sides[view]);
    own.moments = moments[view];
    for (const LayerWeights& layer :
         std::span(estimate.weights).subspan(estimate.architecture.siamese ? 0 : view * depth, depth)) {
      own.layers.push_back(
          stacked(RowMajor<float>::Map(layer.weights.data(), layer.inputs, layer.outputs).cast<double>(),
                  RowMajor<float>::Map(layer.bias.data(), 1, layer.outputs).cast<double>()));
    }
    outputs[view] = own.encode(sides[view].recording, starts);
    const Eigen::Index rows = outputs[view].cols() + 1;
    const std::vector<double> map = estimate.readout ? estimate.readout->coordinate_maps[view] : std::vector<double>();
    own.to_coordinates = Points::Map(map.data(), rows, std::ssize(map) / rows);
  }
  const Svd shared = svd(mean_products(centred(outputs[0]), centred(outputs[1])));
  for (const int view : {0, 1}) {
    Points axes = Points::Zero(shared.values.size(), study.architecture.kz);  // The linear critic may have fewer.
    axes.leftCols(shared.values.size()) = view == 0 ? shared.left : shared.right;
    encoders[view].to_axes = stacked(axes, -product(Points(outputs[view].colwise().mean()), axes));
  }
  return encoders;
}

}  // namespace infodim::verdict
