// Values that recur exactly: the kinds of equal rows, and the few levels of columns, with their lossless coding as
// bits.
#pragma once

#include <optional>

#include "data/dataset.hpp"

namespace infodim {

struct Kinds {
  std::vector<int> of;      ///< Each thing's kind. They are numbered as they first appear.
  std::vector<int> counts;  ///< By kind.

  int size() const { return static_cast<int>(counts.size()); }
};

Kinds kinds_of(const std::vector<size_t>& hashes);

/// Of rows, by every `step`th column from the `first`.
Kinds kinds_of(const View& view, int first = 0, int step = 1);

/// Things are of one kind if they are so in both.
Kinds crossed(const Kinds& left, const Kinds& right);

inline constexpr size_t most_levels = 16;

/// Each column's values, ascending.
using Levels = std::vector<std::vector<float>>;

/// Empty if a column has more than `most`.
std::optional<Levels> levels_of(const View& view, size_t most = most_levels);

/// A bit for each level of a column but its lowest, and at least one.
int coded_width(const Levels& levels);

View coded(const View& view, const Levels& levels);

}  // namespace infodim
