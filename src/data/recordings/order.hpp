// Tells independent rows that were sorted from a time series. Shuffling mends the first, and ruins the second.
#pragma once

#include <Eigen/Core>

namespace infodim {

using Series = Eigen::ArrayXXf;  ///< A standardised column for each of a view's, a row for each step.

enum class Course { wanders, sorted, counts, rises_smoothly };

/// Of one column. All but the first only rise or only fall.
Course course_of(const Eigen::ArrayXf& column);

/// Whether the second view jumps where the first changes most, as both do from one class to the next. `memory` is the
/// lag over which rows stay alike.
bool jumps_with(const Series& first, const Series& second, int memory);

}  // namespace infodim
