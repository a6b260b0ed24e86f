// From an n x n matrix of scores, true pairs on the diagonal, to an estimate and to the gradient of the training loss.
#pragma once

#include <functional>
#include <optional>

#include "kernels/cpu/matrix.hpp"
#include "kernels/training.hpp"

namespace infodim::kernels::cpu {

struct Loss {
  /// `strip_rows` rows of scores are held at a time; loss_gradient() needs them all.
  Loss(Objective objective, float clip, int rows, int strip_rows);

  Objective objective;
  float clip;
  Matrix scores;          ///< strip_rows x rows
  Matrix row_sums;        ///< 1 x rows: each row's log-sum-exp.
  Matrix column_largest;  ///< 1 x rows
  Matrix column_sums;     ///< 1 x rows: the sums of exp(score - largest), and in the end each column's log-sum-exp.
  double log_mean = 0;    ///< MINE's: of exp(score) off the diagonal,
  std::optional<double> log_average;  ///< and of that mean's moving average over the steps.
};

/// The estimate in nats. score(first, last) must put those rows of the matrix in loss.scores.
double estimate_nats(Loss& loss, int n, const std::function<void(int first, int last)>& score);

/// After estimate_nats(): turns the scores into G, the gradient with respect to them, which is zero outside n x n.
void loss_gradient(Loss& loss, int n);

/// Puts G's marginal sums in row_sums and column_sums.
void sum_gradient(Loss& loss, int n);

}  // namespace infodim::kernels::cpu
