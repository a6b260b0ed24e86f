// What a source of samples provides, and the table of sources.
#pragma once

#include <span>
#include <vector>

#include "base/device.hpp"
#include "base/setting.hpp"
#include "data/dataset.hpp"
#include "data/gpu_dataset.hpp"

namespace infodim {

struct TaskFiles;
struct SliceShape;
struct Slices;
namespace lattice {
struct Settings;
}

/// Samples that come from outside, and may change.
struct Outside {
  std::string name;         ///< Of the files.
  std::string fingerprint;  ///< It becomes the task's setting `content`.
  std::string description;  ///< Of the shape and the views, for the user to check.
  Values defaults;          ///< For settings that depend on what the files hold, where the experiment leaves them open.
};

/// Each function takes a task's resolved settings, `seed` among them.
struct Source {
  std::string name;
  std::string help;
  int revision;  ///< Raise it when the same settings come to give other samples.
  std::vector<Setting> settings;
  std::vector<std::string> view_settings;  ///< Those that shape the views, and leave the observables alone.
  Values defaults;                         ///< Its own, for settings of the methods. They are frozen values too.
  /// By method: defaults that it has come to give that method's settings, and which leave the frozen values alone.
  std::map<std::string, Values> revised_defaults;
  std::vector<Quantity> observables;

  /// Throws BadSetting if the settings do not go together.
  std::function<Shape(const Values& task)> shape;
  /// A rough cost of drawing, on one core; for a stream, of one row.
  std::function<double(const Values& task)> seconds;
  /// The last `held_out` rows are independent of the others.
  std::function<Dataset(const Values& task, int held_out, const Device& device)> draw;

  // The rest are optional.

  /// For samples that can be scaled to a critical point.
  std::function<Criticality(const Values& task)> criticality;
  /// What the user should be told about these settings; usually nothing.
  std::function<std::string(const Values& task)> caution;
  /// The observables alone.
  std::function<Values(const Values& task, const Device& device)> observe;
  /// For a shape without end. Both give the same rows, to within rounding.
  std::function<Stream(const Values& task)> stream;
  std::function<GpuStream(const Values& task)> stream_on_gpu;
  /// Draws tasks of one shape straight into their views on a GPU, with the same samples as `draw` gives.
  std::function<std::vector<Drawn>(std::span<const Values> tasks, int held_out, std::span<const GpuViews> views,
                                   const Device& device)>
      draw_on_gpu;
  std::function<Outside(const Values& task)> outside;
  /// For a method that reads and splits the recordings itself.
  std::function<TaskFiles(const Values& task)> files;
  /// Of a simulated lattice, for the methods that enumerate it.
  std::function<lattice::Settings(const Values& task)> lattice;
  /// Under `split: slices`.
  std::function<SliceShape(const Values& task)> slice_shape;
  std::function<Slices(const Values& task, const Device& device)> slices;

  /// Likewise, but throws BadSetting for a shape without end, which the task's method cannot use.
  Shape finite_shape(const Values& task) const;
};

const std::vector<Source>& sources();

/// The source that the task names.
const Source& source_of(const Values& task);

}  // namespace infodim
