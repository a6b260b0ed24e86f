#include "base/linear_algebra.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

namespace infodim {

void assume_common_caches() { Eigen::setCpuCacheSizes(32 << 10, 512 << 10, 32 << 20); }

Eigensystem symmetric_eigensystem(const Eigen::MatrixXd& matrix) {
  if (matrix.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

Svd svd(const Eigen::MatrixXd& matrix) {
  const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::ComputeThinU | Eigen::ComputeThinV> solver(matrix);
  if (solver.info() != Eigen::Success) return {Eigen::VectorXd::Constant(matrix.diagonalSize(), NAN)};
  return {solver.singularValues(), solver.matrixU(), solver.matrixV()};
}

Eigen::MatrixXd whitener(const Eigen::MatrixXd& covariance, double floor) {
  const Eigen::VectorXd scales = (covariance.diagonal().array() > 0).select(covariance.diagonal().array().rsqrt(), 0);
  const auto [values, vectors] = symmetric_eigensystem(scales.asDiagonal() * covariance * scales.asDiagonal());
  const Eigen::Index rank = (values.array() > floor * values[0]).count();
  return scales.asDiagonal() * vectors.leftCols(rank) * values.head(rank).array().rsqrt().matrix().asDiagonal();
}

}  // namespace infodim
