// Sorts things into kinds, of which all members are exactly equal.
#pragma once

#include <vector>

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

}  // namespace infodim
