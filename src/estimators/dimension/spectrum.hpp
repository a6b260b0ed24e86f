// The singular values of the embeddings' cross-covariance, and the dimensions read from them.
#pragma once

#include <span>
#include <vector>

namespace infodim {

/// Of a square matrix, descending.
std::vector<double> singular_values(std::span<const double> matrix);

/// (sum of s^power)^2 / (sum of s^(2 power)): counts the comparable singular values, softly. Power 1 gives d_eff, and
/// power 2 d_eig.
double participation_ratio(std::span<const double> singular_values, double power = 1);

/// exp of the entropy of s / sum of s.
double entropy_dimension(std::span<const double> singular_values);

/// Those that reach this share of the largest.
double count_above(std::span<const double> singular_values, double share);

}  // namespace infodim
