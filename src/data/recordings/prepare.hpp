// The one way from a user's files to pairs that are fit to train on, for `estimate` and for `source: file`.
#pragma once

#include <map>

#include "data/recordings/extremes.hpp"
#include "data/recordings/timeline.hpp"

namespace infodim {

enum class Transpose { none, x, y, both };

struct RecordingSettings {
  std::string path, y_path;
  int N = 0;
  Transpose transpose = Transpose::none;
  bool images = false, drop_incomplete = false, drop_constant = true, independent_rows = false;
  Header header = Header::automatic;
  int components = 0;
  bool tame_extremes = true, detrend = false, remove_mean_response = false;
  double bin = 0;
  bool ignore_trials = false, labels = false;
  std::string given_path;  ///< Not a setting.

  static const Declarations<RecordingSettings>& declared();
};

struct Prepared {
  Pairs pairs;
  Timeline timeline;
  std::vector<int> all_starts;  ///< Of the samples in the file's order, copies included.
  int copies = 0;
  std::vector<std::string> notes;  ///< Sentences on what was left out, or looks wrong.
  RecordingSettings settings;
  bool is_shuffled_series = false;  ///< Whether rows that were called independent are far from it, in both views.
  std::map<std::string, std::vector<Extremes::Fence>> fences;  ///< By the name of each recording that was tamed.
};

using ReadRecording = std::function<std::shared_ptr<const Recording>(const std::string& name, const Reading& reading)>;

/// Reads, pairs, drops what must not be trained on, and measures the order of the rest. `order` shuffles independent
/// rows. Throws BadInput. Notes and errors spell a setting as the flag of `estimate`.
Prepared prepare_recordings(const RecordingSettings& settings, const Pairing& pairing, Key order,
                            const ReadRecording& read);

}  // namespace infodim
