// The objectives as the method defines them. Every tensor has a first axis over the members of a team.
#pragma once

#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/softplus.h>

#include <cmath>

#include "estimators/neural/settings.hpp"

namespace infodim {

using at::Tensor;

/// All that an estimate needs of an n x n matrix of scores, which may come a strip of rows at a time.
class ScoreSums {
 public:
  explicit ScoreSums(const Training& training) : training_(training) {}

  /// The next rows: [members][rows][n].
  void add(const Tensor& strip) {
    // Small tensors kept from every strip would pin the heap between the large ones, and double a worker's memory.
    const auto append = [&](Tensor& all, const Tensor& more) {
      all = n_ == 0 ? more.clone() : at::cat({all, more}, 1);
    };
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

  Tensor nats() const {
    const Tensor diagonal = diagonal_.mean(1);
    if (!has_ceiling(training_.objective)) return diagonal - log_mean();
    const Tensor rows = row_sums_.mean(1);
    return diagonal - (training_.objective == Objective::infonce ? rows : (rows + column_sums_.mean(1)) / 2) +
           std::log(n_);
  }

  /// What training lowers, when `scores` was the only strip. MINE keeps the logarithm of its moving average in
  /// `log_average`, which starts undefined.
  Tensor loss(const Tensor& scores, Tensor& log_average) const {
    if (has_ceiling(training_.objective)) return -nats();
    if (training_.objective == Objective::smile) {  // Jensen and Shannon's.
      const Tensor mismatched = at::softplus(scores).sum({1, 2}) - at::softplus(diagonal_).sum(1);
      return at::softplus(-diagonal_).mean(1) + mismatched / (n_ * (n_ - 1.0));
    }
    const Tensor now = log_mean(), before = log_average.defined() ? log_average : now;
    log_average = (before + std::log(kernels::mine_decay)).logaddexp(now + std::log1p(-kernels::mine_decay)).detach();
    return (now - log_average).exp() - diagonal_.mean(1);
  }

 private:
  Tensor log_mean() const { return row_sums_.logsumexp(1) - std::log(n_ * (n_ - 1.0)); }

  Training training_;
  int64_t n_ = 0;
  Tensor diagonal_, row_sums_, column_sums_;  ///< A sum is a log-sum-exp.
};

}  // namespace infodim
