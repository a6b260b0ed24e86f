// The objectives as the method defines them. Every tensor has a first axis over the members of a team.
#pragma once

#include <ATen/core/Tensor.h>

#include "estimators/neural/settings.hpp"

namespace infodim {

/// All that an estimate needs of an n x n matrix of scores, which may come a strip of rows at a time.
class ScoreSums {
 public:
  explicit ScoreSums(const Training& training) : training_(training) {}

  /// The next rows: [members][rows][n].
  void add(const at::Tensor& strip);

  at::Tensor nats() const;

  /// What training lowers, when `scores` was the only strip. MINE keeps the logarithm of its moving average in
  /// `log_average`, which starts undefined.
  at::Tensor loss(const at::Tensor& scores, at::Tensor& log_average) const;

 private:
  at::Tensor log_mean() const;

  Training training_;
  int64_t n_ = 0;
  at::Tensor diagonal_, row_sums_, column_sums_;  ///< A sum is a log-sum-exp.
};

}  // namespace infodim
