// Values far from the rest of their column. One of them would set the column's scale, and so hide all the others.
#pragma once

#include <memory>
#include <span>

#include "files/recording.hpp"

namespace infodim {

struct Extremes {
  /// Images have none, since their pixels keep one scale.
  explicit Extremes(const Recording& recording);

  /// The bulk of a column. Were that normal, `scale` would be its standard deviation.
  struct Fence {
    int column;
    double low, high, scale;

    /// In scales; negative within the bulk.
    double excess(double value) const { return (value > high ? value - high : low - value) / scale; }
  };

  std::vector<Fence> fences;  ///< Of the columns that have extreme values.
  std::string description;    ///< "x.csv: column 'CA1' has extreme values, in row 17", with the farthest rows first.
};

/// A copy in which those columns' tails are drawn in. That keeps the values' order, and so their information.
std::shared_ptr<const Recording> tamed(const Recording& recording, std::span<const Extremes::Fence> fences);

}  // namespace infodim
