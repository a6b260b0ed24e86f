// The hybrid critic's head. Its hidden layer splits into a part A from x and a part B from y, each n x hidden, so that
// S[i][j] = w . leaky_relu(A[i] + B[j]), and no tensor of pairs is ever built. w is 1 x hidden.
#pragma once

#include "kernels/cpu/loss.hpp"

namespace infodim::kernels::cpu {

/// B, laid out for head_scores().
struct HeadColumns {
  HeadColumns(int rows, int hidden) : minus_transposed(hidden, rows), terms(1, rows) {}

  Matrix minus_transposed;
  Matrix terms;  ///< The part of a score that depends on its column alone.
};

/// `offset` is added to every score.
void prepare_columns(const Matrix& b, const Matrix& w, float offset, int n, HeadColumns& columns);

/// Rows `first` to `last` of the scores; `first` is a multiple of 8.
void head_scores(const Matrix& a, const HeadColumns& columns, const Matrix& w, int first, int last, int n,
                 Matrix& strip);

/// From G and its sums, which `loss` holds. The gradient of w is the sum of the rows of `w_terms` (n x hidden).
/// Every call on the same outputs must have the same n, so that their further rows stay zero.
void head_backward(const Matrix& a, const Matrix& b, const Matrix& w, int n, const Loss& loss, Matrix& a_delta,
                   Matrix& b_delta, Matrix& w_terms);

}  // namespace infodim::kernels::cpu
