#include "verdict/encoder.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "data/recordings/trends.hpp"
#include "kernels/training.hpp"

namespace infodim::verdict {
namespace {

constexpr int most_rows_for_axes = 20'000;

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

Points Network::operator()(const View& view) const {
  constexpr int chunk_rows = 256;
  Points outputs(view.rows, layers.back().cols());
  for (int first = 0; first < view.rows; first += chunk_rows) {
    const Rows rows{first, std::min(chunk_rows, view.rows - first)};
    outputs.middleRows(first, rows.count) = after_first_layer(affine(read_rows(view, rows).cast<double>(), layers[0]));
  }
  return outputs;
}

Points Network::after_first_layer(Points values) const {
  for (const Points& layer : std::span(layers).subspan(1))
    values = affine(values.cwiseMax(kernels::leaky_slope * values), layer);
  return values;
}

Network network_of(const TrainedCritic& critic, int view) {
  const size_t depth = critic.architecture.depth + 1, first = critic.architecture.siamese ? 0 : view * depth;
  Network network;
  for (const LayerWeights& layer : std::span(critic.weights).subspan(first, depth)) {
    network.layers.emplace_back(layer.inputs + 1, layer.outputs)
        << RowMajor<float>::Map(layer.weights.data(), layer.inputs, layer.outputs).cast<double>(),
        RowMajor<float>::Map(layer.bias.data(), 1, layer.outputs).cast<double>();
  }
  return network;
}

std::array<Points, 2> shared_axes(const PointRows& x, const PointRows& y, int count) {
  const Svd shared = svd(mean_products(centred(x), centred(y)));
  const auto layer = [&](const Points& outputs, Points axes) {
    axes.conservativeResizeLike(Points::Zero(axes.rows(), count));
    return centring_layer(outputs.colwise().mean(), axes);
  };
  return {layer(x, shared.left), layer(y, shared.right)};
}

Points Encoder::encode(const std::shared_ptr<const Recording>& recording, std::span<const int> starts) const {
  const Side own{recording, side.columns, side.offset, side.window};
  return network(standardised(own.view({starts.begin(), starts.end()}), moments));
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
  std::vector<int> starts = study.starts_of(study.samples(trial));
  starts.resize(std::min(study.dataset(trial, &moments).train_rows, most_rows_for_axes));

  const std::array<Side, 2> sides = study.sides(trial);
  std::array<Encoder, 2> encoders;
  std::array<Points, 2> outputs;
  for (const int view : {0, 1}) {
    Encoder& own = encoders[view] = without_network(study, sides[view]);
    own.moments = moments[view];
    own.network = network_of(estimate.critic, view);
    own.to_coordinates = estimate.readout->to_coordinates[view];
    outputs[view] = own.encode(sides[view].recording, starts);
  }
  const std::array axes = shared_axes(outputs[0], outputs[1], study.architecture.kz);
  for (const int view : {0, 1}) encoders[view].to_axes = axes[view];
  return encoders;
}

}  // namespace infodim::verdict
