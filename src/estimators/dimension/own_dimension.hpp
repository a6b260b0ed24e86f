// The readout near the ceiling, where the views determine each other and their modes are too many to sort out. Each
// embedding then holds little but what is shared, so its own dimension is the answer.
#pragma once

#include <optional>

#include "estimators/dimension/paired_rows.hpp"

namespace infodim::dimension {

/// By Levina and Bickel's estimator, with no neighbour from a row's own stretch. Empty unless the embeddings are free
/// of noise, which shows in a reading that is the same near and far, and with or without their unshared directions.
std::optional<double> own_dimension(const PairedRows& embeddings);

}  // namespace infodim::dimension
