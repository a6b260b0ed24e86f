// What a source of samples provides, and the table of sources.
#pragma once

#include <span>
#include <vector>

#include "base/device.hpp"
#include "base/setting.hpp"
#include "data/dataset.hpp"
#include "data/gpu_dataset.hpp"

namespace infodim {

/// Each function takes a task's resolved settings, `seed` among them.
struct Source {
  std::string name;
  std::string help;
  int revision;  ///< Raise it when the same settings come to give other samples.
  std::vector<Setting> settings;
  std::vector<std::string> view_settings;  ///< Those that shape the views, and leave the observables alone.
  std::vector<Quantity> observables;

  /// Throws BadSetting if the settings do not go together.
  Shape (*shape)(const Values& task);
  /// What the user should be told about these settings; usually nothing.
  std::string (*caution)(const Values& task);
  /// A rough cost of drawing, on one core.
  double (*seconds)(const Values& task);
  /// The last `held_out` rows are independent of the others.
  Dataset (*draw)(const Values& task, int held_out, const Device& device);
  /// The observables alone.
  Values (*observe)(const Values& task, const Device& device);
  /// Draws tasks of one shape straight into their views on a GPU, with the same samples as `draw` gives.
  std::vector<Drawn> (*draw_on_gpu)(std::span<const Values> tasks, int held_out, std::span<const GpuViews> views,
                                    const Device& device);
};

const std::vector<Source>& sources();

/// The source that the task names.
const Source& source_of(const Values& task);

}  // namespace infodim
