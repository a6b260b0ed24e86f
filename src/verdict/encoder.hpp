// All that takes one view from a file's numbers to its embedding, so that new rows can go the same way.
#pragma once

#include <filesystem>

#include "estimators/matrices.hpp"
#include "verdict/study.hpp"

namespace infodim::verdict {

/// A trained encoder, whatever trained it: layers of affine(), with a leaky ReLU between them.
struct Network {
  std::vector<Points> layers;

  /// [rows][outputs]
  Points operator()(const View& view) const;
  /// The same, from the outputs of the first layer.
  Points after_first_layer(Points values) const;
};

/// View 0 is x. The critic must have encoders.
Network network_of(const TrainedCritic& critic, int view);

/// Layers that take two embeddings of the same rows to so many centred axes, of which column k varies with the other
/// view's column k alone, strongest first. Axes beyond the embeddings' size are zero.
std::array<Points, 2> shared_axes(const PointRows& x, const PointRows& y, int count);

struct Encoder {
  // How the recording was read and prepared.
  Reading reading;
  int width = 0, trial_length = 0;
  std::vector<std::string> column_labels;
  std::vector<double> offsets, units;  ///< As in Recording.
  std::vector<Extremes::Fence> fences;
  bool remove_mean_response = false, detrend = false;

  Side side;  ///< Without a recording.
  ColumnMoments moments;
  Network network;
  Points to_axes, to_coordinates;  ///< Layers from the network's outputs: shared_axes(), and the readout's.

  /// Samples of another recording, prepared as the first was. Throws BadInput if it has other columns.
  Pairs samples_of(Recording recording) const;

  /// Of the samples of a prepared recording that begin at `starts`, [samples][outputs of the last layer].
  Points encode(const std::shared_ptr<const Recording>& recording, std::span<const int> starts) const;
};

/// Of a trial that has a readout, and has kept its weights.
std::array<Encoder, 2> encoders_of(const Study& study, const Trial& trial, const Estimate& estimate);

/// As HDF5, with a group for each view; docs/recordings.md describes it. Categories have none.
std::string encoders_file(const std::array<Encoder, 2>& encoders);  ///< Its bytes.

/// `view` is x or y. Throws BadInput.
Encoder load_encoder(const std::filesystem::path& path, const std::string& view);

}  // namespace infodim::verdict
