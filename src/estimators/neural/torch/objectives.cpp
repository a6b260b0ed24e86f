#include "estimators/neural/torch/objectives.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/softplus.h>

#include <cmath>

namespace infodim {

using at::Tensor;

void ScoreSums::add(const Tensor& strip) {
  diagonals_.push_back(strip.diagonal(n_, 1, 2));
  Tensor counted = strip;
  if (!has_ceiling(training_.objective)) {
    counted = training_.objective == Objective::smile ? strip.clamp(-training_.clip, training_.clip) : strip.clone();
    counted.diagonal(n_, 1, 2).fill_(-INFINITY);
  }
  row_sums_.push_back(counted.logsumexp(2));
  if (training_.objective == Objective::symmetric_infonce) {
    column_sums_ = n_ == 0 ? strip.logsumexp(1) : column_sums_.logaddexp(strip.logsumexp(1));
  }
  diagonals_.back() = diagonals_.back().clone();  // A view would keep the whole strip alive.
  n_ += strip.size(1);
}

Tensor ScoreSums::log_mean() const { return at::cat(row_sums_, 1).logsumexp(1) - std::log(n_ * (n_ - 1.0)); }

Tensor ScoreSums::nats() const {
  const Tensor diagonal = at::cat(diagonals_, 1).mean(1);
  if (!has_ceiling(training_.objective)) return diagonal - log_mean();
  const Tensor rows = at::cat(row_sums_, 1).mean(1);
  return diagonal - (training_.objective == Objective::infonce ? rows : (rows + column_sums_.mean(1)) / 2) +
         std::log(n_);
}

Tensor ScoreSums::loss(const Tensor& scores, Tensor& log_average) const {
  if (has_ceiling(training_.objective)) return -nats();
  const Tensor& diagonal = diagonals_.front();
  if (training_.objective == Objective::smile) {  // Jensen and Shannon's.
    const Tensor mismatched = at::softplus(scores).sum({1, 2}) - at::softplus(diagonal).sum(1);
    return at::softplus(-diagonal).mean(1) + mismatched / (n_ * (n_ - 1.0));
  }
  const Tensor now = log_mean(), before = log_average.defined() ? log_average : now;
  log_average = (before + std::log(kernels::mine_decay)).logaddexp(now + std::log1p(-kernels::mine_decay)).detach();
  return (now - log_average).exp() - diagonal.mean(1);
}

}  // namespace infodim
