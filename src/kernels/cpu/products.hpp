// The dot product of every row of A with every row of B, a strip at a time, and the normalisation that rests on it.
#pragma once

#include <array>

#include "kernels/cpu/matrix.hpp"

namespace infodim::kernels::cpu {

class Products {
 public:
  Products(int rows, int width, int strip_rows);

  /// Takes the first n rows of B.
  void prepare(const Matrix& b, int n);

  /// Rows `first` to `last` of A transpose(B).
  void strip(const Matrix& a, int first, int last, Matrix& products);

  /// a_delta = G B and b_delta = transpose(G) A, for a G that is zero outside n x n. Needs strips of all the rows.
  void backward(const Matrix& g, const Matrix& a, const Matrix& b, int n, Matrix& a_delta, Matrix& b_delta);

 private:
  Matrix a_strip_, b_transposed_, g_transposed_, zeros_;
};

/// Layer normalisation of A[i] + B[j] for all pairs, without building them. Once the rows of A and B are centred, it
/// only divides by a root r[i][j]. That passes through the leaky ReLU and the output layer, and so divides the score.
class PairNorm {
 public:
  using Halves = std::array<Matrix, 2>;  ///< A and B.

  PairNorm(int rows, int hidden, int strip_rows);

  /// Centres the first n rows.
  void prepare(Halves& halves, int n);

  /// Divides rows `first` to `last` of the scores by their roots, and adds `offset`.
  void normalise(const Halves& halves, int first, int last, float offset, Matrix& strip);

  /// Turns G into the gradient with respect to the scores before they were normalised.
  void undo(Matrix& g);

  /// After undo(): adds what passes through the roots to the halves' deltas, and takes those back through the centring.
  void backward(const Halves& halves, Halves& deltas);

 private:
  void centre(Matrix& matrix);

  int n_ = 0, hidden_;
  Products products_;
  Matrix squares_;        ///< 2 x rows: each row's squared length.
  Matrix inverse_roots_;  ///< strip_rows x rows
  Matrix quotients_;      ///< The scores over their roots; after undo(), the gradient with respect to the products.
  Halves through_;
  std::vector<float> sums_;
};

}  // namespace infodim::kernels::cpu
