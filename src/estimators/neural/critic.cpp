#include "estimators/neural/critic.hpp"

#include <cmath>
#include <numbers>

#include "base/interrupt.hpp"
#include "base/linear_algebra.hpp"

namespace infodim {
namespace {

RowMajor<double> as_matrix(const std::vector<float>& values, int rows) {
  return Eigen::Map<const RowMajor<float>>(values.data(), rows, values.size() / rows).cast<double>();
}

}  // namespace

std::vector<Rows> evaluation_blocks(Rows rows, int eval_batch) {
  const int count = (rows.count + eval_batch - 1) / eval_batch;
  std::vector<Rows> blocks;
  for (int i = 0, first = rows.first; i < count; first += blocks[i++].count) {
    blocks.push_back({first, rows.count / count + (i < rows.count % count ? 1 : 0)});
  }
  return blocks;
}

double information_bits(Critic& critic, Rows rows, int eval_batch) {
  double nats = 0;
  for (const Rows block : evaluation_blocks(rows, eval_batch)) {
    throw_if_interrupted();
    nats += critic.information_nats(block) * block.count / rows.count;
  }
  return nats / std::numbers::ln2;
}

double ceiling_bits(Rows rows, int eval_batch) {
  double bits = 0;
  for (const Rows block : evaluation_blocks(rows, eval_batch))
    bits += std::log2(block.count) * block.count / rows.count;
  return bits;
}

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

}  // namespace infodim
