// The singular values of the embeddings' cross-covariance, and the dimensions read from them.
#pragma once

#include <span>
#include <vector>

#include "estimators/neural/critic.hpp"

namespace infodim {

/// The centred cross-covariance of the two embeddings of these rows, [kz][kz], summed in double precision.
std::vector<double> cross_covariance(Critic& critic, Rows rows);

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
