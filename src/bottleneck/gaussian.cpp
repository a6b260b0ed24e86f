#include "bottleneck/gaussian.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/error.hpp"

namespace infodim::bottleneck {

using Eigen::MatrixXd;

Gaussian::Gaussian(const MatrixXd& covariance, int source_width) {
  constexpr double least_variance = 1e-13;  // Of the largest, once each variable has unit variance.
  const Eigen::Index all = covariance.rows(), target_width = all - source_width;
  for (Eigen::Index i = 0; i < all; ++i) {
    for (Eigen::Index j = 0; j < i; ++j) {
      if (std::abs(covariance(i, j) - covariance(j, i)) <=
          1e-6 * std::sqrt(std::abs(covariance(i, i) * covariance(j, j))))
        continue;
      throw BadInput(
          fmt::format("the covariance is not symmetric: ({0}, {1}) is {2}, and ({1}, {0}) is {3}; for rows of samples "
                      "add --samples",
                      i + 1, j + 1, covariance(i, j), covariance(j, i)));
    }
  }
  if (whitener(covariance, least_variance).cols() < all) {
    throw BadInput(
        "the joint covariance is not positive definite; remove any variable that is constant or that others determine, "
        "or give more samples");
  }
  const MatrixXd source_white = whitener(covariance.topLeftCorner(source_width, source_width), 0);
  const MatrixXd target_white = whitener(covariance.bottomRightCorner(target_width, target_width), 0);
  const MatrixXd cross = source_white.transpose() * covariance.topRightCorner(source_width, target_width);
  const Svd whitened = svd(cross * target_white);
  correlations = whitened.values.head((whitened.values.array() >= 1e-12).count());
  modes_ = source_white * whitened.left.leftCols(correlations.size());
  statistic = (source_white * cross).transpose();
}

double Gaussian::information() const { return -(-correlations.array().square()).log1p().sum() / 2; }

Solution Gaussian::at(double beta) const {
  const Eigen::Index active = (beta * correlations.array().square() > 1).count();
  const Eigen::ArrayXd shared = correlations.head(active).array().square();
  return {.beta = beta,
          .rate = ((beta - 1) * shared / (1 - shared)).log().sum() / 2,
          .relevance = ((1 - 1 / beta) / (1 - shared)).log().sum() / 2,
          .clusters = static_cast<int>(active),
          .encoder =
              ((beta * shared - 1) / (1 - shared)).sqrt().matrix().asDiagonal() * modes_.leftCols(active).transpose()};
}

}  // namespace infodim::bottleneck
