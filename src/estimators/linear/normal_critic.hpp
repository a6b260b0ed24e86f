// What a normal model's log density ratio shows as a critic, on rows that need not be normal.
#pragma once

#include <span>

#include "estimators/matrices.hpp"

namespace infodim {

/// Symmetric InfoNCE on one block of unit variates, [rows][pairs]. Entry k takes the first k + 1 pairs.
Eigen::ArrayXd nats_by_rank(const PointRows& u, const PointRows& v, std::span<const double> correlations);

}  // namespace infodim
