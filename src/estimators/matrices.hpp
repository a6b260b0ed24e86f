// A view's rows as a matrix, and their products and whitening in double precision, on the tuned kernels.
#pragma once

#include <array>
#include <span>

#include "base/linear_algebra.hpp"
#include "data/standardise.hpp"

namespace infodim {

using Points = RowMajor<double>;  ///< [rows][columns]
using PointRows = Eigen::Ref<const Points, 0, Eigen::OuterStride<>>;

RowMajor<float> read_rows(const View& view, std::span<const int> rows);
RowMajor<float> read_rows(const View& view, Rows rows);

/// A copy of these rows, as real numbers.
View as_reals(const View& view, Rows rows);

/// Each row is standardised as it is read: by these moments, or else by the view's own.
View standardised(View view, const std::optional<ColumnMoments>& moments = {});

Points product(const PointRows& left, const Points& right);

/// A `layer` is [inputs + 1][outputs], with its bias last.
Points affine(const Points& values, const Points& layer);

/// The layer that takes `centre` away, and then multiplies by `map`.
Points centring_layer(const Points& centre, const Points& map);

/// transpose(left) right / rows.
Points mean_products(const PointRows& left, const PointRows& right);

/// The upper triangular W for which transpose(W) (covariance + ridge) W is the identity. So the first k whitened
/// columns span the first k given ones.
Points nested_whitener(const Points& covariance, double ridge);

/// So many orthonormal columns that nearly span the leading eigenvectors of what `times` multiplies by.
Points leading_space(int size, int count, int rounds, const std::function<Points(const Points&)>& times);

/// The leading pairs of canonical directions of two views, after each is whitened. Only x's have unit length.
/// `y_with_x` is the covariance before whitening.
std::array<Points, 2> canonical_axes(const Points& x_white, const Points& y_white, const Points& y_with_x, int pairs);

/// The upper one of an even count.
double median(std::vector<double> values);

Points centred(const PointRows& points);

/// [points][centres]
Points squared_distances(const PointRows& points, const PointRows& centres);

}  // namespace infodim
