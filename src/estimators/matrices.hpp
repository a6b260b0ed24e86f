// Products and whitening of rows in double precision, on the tuned kernels.
#pragma once

#include "base/linear_algebra.hpp"

namespace infodim {

using Points = RowMajor<double>;  ///< [rows][columns]
using PointRows = Eigen::Ref<const Points, 0, Eigen::OuterStride<>>;

Points product(const PointRows& left, const Points& right);

/// transpose(left) right / rows.
Points mean_products(const PointRows& left, const PointRows& right);

/// The upper triangular W for which transpose(W) (covariance + ridge) W is the identity. So the first k whitened
/// columns span the first k given ones.
Points nested_whitener(const Points& covariance, double ridge);

Points centred(const PointRows& points);

/// [points][centres]
Points squared_distances(const PointRows& points, const PointRows& centres);

}  // namespace infodim
