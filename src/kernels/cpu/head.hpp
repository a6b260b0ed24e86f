// The hybrid critic's head and the symmetric InfoNCE loss, fused. The head's hidden layer splits into a part A from x
// and a part B from y, so that S[i][j] = w . leaky_relu(A[i] + B[j]), and no tensor of pairs is ever built.
// The head's output bias cancels in the loss, and is left out.
#pragma once

#include "kernels/cpu/matrix.hpp"

namespace infodim::kernels::cpu {

struct HeadWorkspace {
  /// `strip_rows` rows of scores are held at a time; head_gradient() needs them all.
  HeadWorkspace(int rows, int hidden, int strip_rows);

  Matrix scores;          ///< strip_rows x rows
  Matrix b_transposed;    ///< hidden x rows
  Matrix row_sums;        ///< 1 x rows: each row's log-sum-exp.
  Matrix column_terms;    ///< 1 x rows: the part of a score that depends on its column alone.
  Matrix column_largest;  ///< 1 x rows
  Matrix column_sums;     ///< 1 x rows: the sums of exp(score - largest), and in the end each column's log-sum-exp.
};

/// The estimate from the first n rows of A and B (n x hidden), in nats. w is 1 x hidden.
double head_information(const Matrix& a, const Matrix& b, const Matrix& w, int n, HeadWorkspace& work);

/// The gradients of minus that estimate. The gradient of w is the sum of the rows of `w_terms` (n x hidden).
/// Every call on the same outputs must have the same n, so that their further rows stay zero.
void head_gradient(const Matrix& a, const Matrix& b, const Matrix& w, int n, HeadWorkspace& work, Matrix& a_delta,
                   Matrix& b_delta, Matrix& w_terms);

}  // namespace infodim::kernels::cpu
