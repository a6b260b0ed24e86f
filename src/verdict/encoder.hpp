// All that takes one view from a file's numbers to its embedding, so that new rows can go the same way.
#pragma once

#include <filesystem>

#include "estimators/matrices.hpp"
#include "verdict/run_trials.hpp"

namespace infodim::verdict {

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

  /// Each is [inputs + 1][outputs], with its bias last. A leaky ReLU lies between them.
  std::vector<Points> layers;

  /// Likewise, from the last layer's outputs: to centred axes, of which column k varies with the other view's column k
  /// alone, strongest first; and to the readout's coordinates.
  Points to_axes, to_coordinates;

  /// Samples of another recording, prepared as the first was. Throws BadInput if it has other columns.
  Pairs samples_of(Recording recording) const;

  /// Of the samples of a prepared recording that begin at `starts`, [samples][outputs of the last layer].
  Points encode(const std::shared_ptr<const Recording>& recording, std::span<const int> starts) const;
};

Points affine(const Points& values, const Points& layer);

/// Of a trial that has encoders, and has kept its weights.
std::array<Encoder, 2> encoders_of(const Study& study, const Trial& trial, const Estimate& estimate);

/// As HDF5, with a group for each view. Categories have none.
std::string encoders_file(const std::array<Encoder, 2>& encoders);  ///< Its bytes.

/// `view` is x or y. Throws BadInput.
Encoder load_encoder(const std::filesystem::path& path, const std::string& view);

}  // namespace infodim::verdict
