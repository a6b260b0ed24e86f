#include "estimators/neural/torch/objectives.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/softplus.h>

#include <cmath>

namespace infodim {

using at::Tensor;

void ScoreSums::add(const Tensor& strip) {
  // Small tensors kept from every strip would pin the heap between the large ones, and double a worker's memory.
  const auto append = [&](Tensor& all, const Tensor& more) { all = n_ == 0 ? more.clone() : at::cat({all, more}, 1); };
  append(diagonal_, strip.diagonal(n_, 1, 2));
  Tensor counted = strip;
  if (!has_ceiling(training_.objective)) {
    counted = training_.objective == Objective::smile ? strip.clamp(-training_.clip, training_.clip) : strip.clone();
    counted.diagonal(n_, 1, 2).fill_(-INFINITY);
  }
  append(row_sums_, counted.logsumexp(2));
  if (training_.objective == Objective::symmetric_infonce) {
    column_sums_ = n_ == 0 ? strip.logsumexp(1) : column_sums_.logaddexp(strip.logsumexp(1));
  }
  n_ += strip.size(1);
}

Tensor ScoreSums::log_mean() const { return row_sums_.logsumexp(1) - std::log(n_ * (n_ - 1.0)); }

Tensor ScoreSums::nats() const {
  const Tensor diagonal = diagonal_.mean(1);
  if (!has_ceiling(training_.objective)) return diagonal - log_mean();
  const Tensor rows = row_sums_.mean(1);
  return diagonal - (training_.objective == Objective::infonce ? rows : (rows + column_sums_.mean(1)) / 2) +
         std::log(n_);
}

Tensor ScoreSums::loss(const Tensor& scores, Tensor& log_average) const {
  if (has_ceiling(training_.objective)) return -nats();
  if (training_.objective == Objective::smile) {  // Jensen and Shannon's.
    const Tensor mismatched = at::softplus(scores).sum({1, 2}) - at::softplus(diagonal_).sum(1);
    return at::softplus(-diagonal_).mean(1) + mismatched / (n_ * (n_ - 1.0));
  }
  const Tensor now = log_mean(), before = log_average.defined() ? log_average : now;
  log_average = (before + std::log(kernels::mine_decay)).logaddexp(now + std::log1p(-kernels::mine_decay)).detach();
  return (now - log_average).exp() - diagonal_.mean(1);
}

}  // namespace infodim
