#include "estimators/matrices.hpp"

#include <Eigen/Cholesky>

#include "kernels/cpu/doubles.hpp"

namespace infodim {
namespace {

Points product_of(const kernels::cpu::StridedDoubles& left, const double* right, Eigen::Index columns) {
  Points sums = Points::Zero(left.rows, columns);
  kernels::cpu::add_product(left, right, columns, sums.data());
  return sums;
}

}  // namespace

Points product(const PointRows& left, const Points& right) {
  const size_t rows = left.rows(), columns = left.cols(), step = left.outerStride();
  return product_of({left.data(), rows, columns, step, 1}, right.data(), right.cols());
}

Points mean_products(const PointRows& left, const PointRows& right) {
  if (right.outerStride() != right.cols()) return mean_products(left, Points(right));
  const size_t rows = left.rows(), columns = left.cols(), step = left.outerStride();
  return product_of({left.data(), columns, rows, 1, step}, right.data(), right.cols()) / rows;
}

Points nested_whitener(const Points& covariance, double ridge) {
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(covariance.rows(), covariance.rows());
  return Eigen::MatrixXd(Eigen::LLT<Eigen::MatrixXd>(covariance + ridge * identity).matrixU().solve(identity));
}

Points centred(const PointRows& points) {
  const Eigen::RowVectorXd mean = mean_products(Points::Ones(points.rows(), 1), points);
  return points.rowwise() - mean;
}

Points squared_distances(const PointRows& points, const PointRows& centres) {
  Points squares = product(points, -2 * centres.transpose());
  const Eigen::RowVectorXd lengths = centres.rowwise().squaredNorm();
  for (Eigen::Index row = 0; row < points.rows(); ++row)
    squares.row(row) = ((squares.row(row) + lengths).array() + points.row(row).squaredNorm()).max(0);
  return squares;
}

}  // namespace infodim
