// A task: one point of a grid, with one seed.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "experiment/catalogue.hpp"

namespace infodim {

/// What the seeds of one point share. It is small, since a grid may have a million.
struct GridPoint {
  const TaskKind* kind = nullptr;
  std::vector<std::pair<const Setting*, Value>> changed;  ///< From their frozen values, but for source and method.
  double seconds = 0, bytes = 0;                          ///< These four are its Needs.
  const std::map<std::string, int>* series_lengths = nullptr;
  bool shares_samples = false;
  size_t shape = 0;  ///< A hash, equal for tasks that can run as one group.

  /// The settings that differ from their frozen values.
  Values distinct() const;
};

struct Task {
  std::shared_ptr<const GridPoint> point;
  double seed = 0;
  std::array<char, 36> letters{};

  std::string_view id() const { return {letters.data(), letters.size()}; }

  /// Every setting that applies, defaults included, and the seed.
  Values values() const;
};

/// What an experiment must say to get this task today.
Values without_defaults(const Values& task);

/// Of the seed, and the settings that differ from their frozen values. So neither a new setting nor a new default
/// changes it.
std::string identity(const Values& task);

/// Throws BadSetting if the settings do not go together.
GridPoint make_point(const Values& settings);

}  // namespace infodim
