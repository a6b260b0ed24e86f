// Views whose columns take few values, and their lossless coding as bits.
#pragma once

#include <optional>

#include "data/dataset.hpp"

namespace infodim {

inline constexpr size_t most_levels = 16;

/// Each column's values, ascending.
using Levels = std::vector<std::vector<float>>;

/// Empty if a column has more than `most`.
std::optional<Levels> levels_of(const View& view, size_t most = most_levels);

/// A bit for each level of a column but its lowest, and at least one.
int coded_width(const Levels& levels);

View coded(const View& view, const Levels& levels);

}  // namespace infodim
