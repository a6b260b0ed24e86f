// The dot product of every row of A with every row of B, a strip at a time, and its gradient.
#pragma once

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

}  // namespace infodim::kernels::cpu
