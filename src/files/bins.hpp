// Counts spikes, and averages a sampled signal, in bins of time.
#pragma once

#include <span>
#include <vector>

#include "files/array.hpp"

namespace infodim {

/// Whole bins from the start of each interval. A bin holds its first instant, and not its last.
class Bins {
 public:
  /// In seconds. Throws BadInput if there are none, or too many.
  Bins(std::span<const double> starts, std::span<const double> stops, double width);

  /// From time 0 until the last of these spikes is in.
  static Bins covering(const std::vector<std::vector<double>>& spikes, double width);

  /// A column for each unit.
  Array counts(std::vector<std::vector<double>> spikes) const;

  /// The mean of the samples in each bin, or else the line between its neighbours at its middle. NaN beyond their ends,
  /// and in gaps of more than five of their usual steps. `values` is [times][columns].
  Array means(std::span<const double> times, std::span<const double> values) const;

 private:
  Array as_array(std::vector<double> values) const;

  std::vector<std::pair<double, double>> edges_;
  std::vector<int> trial_starts_;
};

}  // namespace infodim
