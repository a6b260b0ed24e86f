#include "estimators/dimension/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/interrupt.hpp"
#include "base/linear_algebra.hpp"

namespace infodim {
namespace {

RowMajor<double> as_matrix(const std::vector<float>& values, int rows) {
  return Eigen::Map<const RowMajor<float>>(values.data(), rows, values.size() / rows).cast<double>();
}

}  // namespace

std::vector<double> cross_covariance(Critic& critic, Rows rows) {
  constexpr int chunk = 1024;
  // Summing about the first row keeps large means from cancelling the digits away.
  const Embeddings first = critic.embed({rows.first, 1});
  if (first.x.empty()) return {};
  const Eigen::RowVectorXd x_shift = as_matrix(first.x, 1), y_shift = as_matrix(first.y, 1);
  const Eigen::Index kz = x_shift.size();
  RowMajor<double> products = RowMajor<double>::Zero(kz, kz);
  Eigen::RowVectorXd x_sum = Eigen::RowVectorXd::Zero(kz), y_sum = x_sum;
  for (int done = 0; done < rows.count; done += chunk) {
    throw_if_interrupted();
    const int count = std::min(chunk, rows.count - done);
    const Embeddings embeddings = critic.embed({rows.first + done, count});
    const RowMajor<double> x = as_matrix(embeddings.x, count).rowwise() - x_shift;
    const RowMajor<double> y = as_matrix(embeddings.y, count).rowwise() - y_shift;
    products.noalias() += x.transpose() * y;
    x_sum += x.colwise().sum();
    y_sum += y.colwise().sum();
  }
  products = (products - x_sum.transpose() * y_sum / rows.count) / (rows.count - 1);
  return {products.data(), products.data() + products.size()};
}

std::vector<double> singular_values(std::span<const double> matrix) {
  const auto side = std::lround(std::sqrt(matrix.size()));
  if (side == 0) return {};
  const Eigen::VectorXd values = svd(Eigen::Map<const Eigen::MatrixXd>(matrix.data(), side, side)).values;
  return {values.begin(), values.end()};
}

double participation_ratio(std::span<const double> singular_values, double power) {
  double sum = 0, sum_of_squares = 0;
  for (const double value : singular_values) {
    sum += std::pow(value / singular_values[0], power);
    sum_of_squares += std::pow(value / singular_values[0], 2 * power);
  }
  return sum * sum / sum_of_squares;
}

double entropy_dimension(std::span<const double> singular_values) {
  const double total = std::accumulate(singular_values.begin(), singular_values.end(), 0.0);
  double entropy = total > 0 ? 0 : NAN;
  for (const double value : singular_values) {
    if (value > 0) entropy -= value / total * std::log(value / total);
  }
  return std::exp(entropy);
}

double count_above(std::span<const double> singular_values, double share) {
  return std::ranges::count_if(singular_values, [&](double value) { return value >= share * singular_values[0]; });
}

}  // namespace infodim
