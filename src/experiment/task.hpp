// A task: one point of a grid, with one seed.
#pragma once

#include <memory>
#include <string>

#include "experiment/method.hpp"

namespace infodim {

/// What the seeds of one point share.
struct GridPoint {
  Values distinct;  ///< The settings, without_defaults(). Those are most of them, and a grid may have a million points.
  Needs needs;
  std::string shape;  ///< Equal for tasks that can run as one group.
};

struct Task {
  std::shared_ptr<const GridPoint> point;
  double seed = 0;
  std::string id;

  /// Every setting that applies, defaults included, and the seed.
  Values values() const;
};

/// The settings that differ from their defaults. They name a task, so that a setting added in a later release leaves
/// older tasks' identities as they were.
Values without_defaults(const Values& task);

/// Of the settings and the seed.
std::string identity(const Values& task);

/// Throws BadSetting if the settings do not go together.
GridPoint make_point(const Values& settings);

}  // namespace infodim
