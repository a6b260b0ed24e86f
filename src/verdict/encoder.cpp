#include "verdict/encoder.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <highfive/H5File.hpp>
#include <highfive/H5Utility.hpp>
#include <utility>

#include "base/error.hpp"
#include "base/hdf5_lock.hpp"
#include "data/recordings/prepare.hpp"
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

constexpr int format_version = 1;

/// Calls visit(name, member) on all but the fences and the matrices.
void for_each_plain_part(auto& own, const auto& visit) {
  visit("images", own.reading.images);
  visit("components", own.reading.components);
  visit("bin", own.reading.bin);
  visit("ignore_trials", own.reading.ignore_trials);
  visit("width", own.width);
  visit("trial_length", own.trial_length);
  visit("column_labels", own.column_labels);
  visit("offsets", own.offsets);
  visit("units", own.units);
  visit("remove_mean_response", own.remove_mean_response);
  visit("detrend", own.detrend);
  visit("columns", own.side.columns);
  visit("offset", own.side.offset);
  visit("window", own.side.window);
  visit("means", own.moments.means);
  visit("variances", own.moments.variances);
}

void write_matrix(HighFive::Group& group, const std::string& name, const Points& matrix) {
  const HighFive::DataSpace shape(
      std::vector<size_t>{static_cast<size_t>(matrix.rows()), static_cast<size_t>(matrix.cols())});
  group.createDataSet<double>(name, shape).write_raw(matrix.data());
}

Points read_matrix(const HighFive::Group& group, const std::string& name) {
  const HighFive::DataSet stored = group.getDataSet(name);
  const std::vector<size_t> shape = stored.getDimensions();
  if (shape.size() != 2) throw HighFive::Exception("no matrix");
  Points matrix(shape[0], shape[1]);
  if (matrix.size() > 0) stored.read_raw(matrix.data());
  return matrix;
}

bool fits_together(const Encoder& own) {
  const auto is_column = [&](int column) { return column >= 0 && column < own.width; };
  Eigen::Index inputs = own.side.width();
  bool fits = !own.network.layers.empty() && own.side.offset >= 0 && own.side.window > 0 && own.trial_length >= 0 &&
              std::ranges::all_of(own.side.columns, is_column) &&
              std::ranges::all_of(own.fences, is_column, &Extremes::Fence::column) &&
              own.offsets.size() == own.units.size() && own.moments.means.size() == inputs &&
              own.moments.variances.size() == inputs;
  for (const Points& layer : own.network.layers) fits = layer.rows() == std::exchange(inputs, layer.cols()) + 1 && fits;
  return fits && own.to_axes.rows() == inputs + 1 && own.to_coordinates.rows() == inputs + 1;
}

/// HDF5 cannot close a file cleanly once a write has failed, so it never touches the disk.
struct InMemory {
  static void apply(hid_t access) { H5Pset_fapl_core(access, 1 << 20, false); }
};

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

std::string encoders_file(const std::array<Encoder, 2>& encoders) {
  const auto lock = lock_hdf5();
  HighFive::FileAccessProps access;
  access.add(InMemory());
  // HDF5 would first read a file of this name, but none can have it.
  HighFive::File file("/dev/null/encoders", HighFive::File::Truncate, access);
  file.createAttribute("encoders_version", format_version);
  for (const Encoder& own : encoders) {
    if (own.reading.categories == Reading::Categories::yes) continue;
    HighFive::Group group = file.createGroup(&own == encoders.data() ? "x" : "y");
    for_each_plain_part(own, [&](const char* name, const auto& part) { group.createDataSet(name, part); });
    Points fences(own.fences.size(), 4);
    for (int i = 0; const auto& [column, low, high, scale] : own.fences) fences.row(i++) << column, low, high, scale;
    write_matrix(group, "fences", fences);
    for (size_t i = 0; i < own.network.layers.size(); ++i)
      write_matrix(group, fmt::format("layer_{}", i + 1), own.network.layers[i]);
    write_matrix(group, "to_axes", own.to_axes);
    write_matrix(group, "to_coordinates", own.to_coordinates);
  }
  file.flush();
  std::string bytes(H5Fget_file_image(file.getId(), nullptr, 0), '\0');
  H5Fget_file_image(file.getId(), bytes.data(), bytes.size());
  return bytes;
}

Encoder load_encoder(const std::filesystem::path& path, const std::string& view) try {
  const auto lock = lock_hdf5();
  const HighFive::SilenceHDF5 silence;
  const HighFive::File file(path.string());
  if (file.getAttribute("encoders_version").read<int>() > format_version)
    throw BadInput(path.string() + " was written by a newer infodim; use that");
  if (!file.exist(view))
    throw BadInput(path.string() + ": Y held categories, which have no encoder; leave out --view y");
  const HighFive::Group group = file.getGroup(view);
  Encoder own;
  for_each_plain_part(own, [&](const char* name, auto& part) {
    if (const HighFive::DataSet stored = group.getDataSet(name); stored.getElementCount() > 0) stored.read(part);
  });
  const Points fences = read_matrix(group, "fences");
  for (int i = 0; i < fences.rows() && fences.cols() == 4; ++i)
    own.fences.push_back({static_cast<int>(fences(i, 0)), fences(i, 1), fences(i, 2), fences(i, 3)});
  for (int i = 1; group.exist(fmt::format("layer_{}", i)); ++i)
    own.network.layers.push_back(read_matrix(group, fmt::format("layer_{}", i)));
  own.to_axes = read_matrix(group, "to_axes");
  own.to_coordinates = read_matrix(group, "to_coordinates");
  if (!fits_together(own)) throw HighFive::Exception("damaged");
  return own;
} catch (const HighFive::Exception&) {
  throw BadInput(path.string() +
                 " is missing or damaged, or holds no encoders; name the folder that infodim estimate -o wrote");
}

}  // namespace infodim::verdict
