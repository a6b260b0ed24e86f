#include "kernels/cpu/products.hpp"

#include <algorithm>

#include "kernels/cpu/dense.hpp"

namespace infodim::kernels::cpu {

Products::Products(int rows, int width, int strip_rows)
    : a_strip_(strip_rows, width),
      b_transposed_(width, rows),
      g_transposed_(strip_rows, strip_rows),
      zeros_(1, std::max(rows, width)) {}

void Products::prepare(const Matrix& b, int n) { transpose(b, n, b_transposed_); }

void Products::strip(const Matrix& a, int first, int last, Matrix& products) {
  a_strip_.paste(a, first, last - first, 0);
  dense_forward(a_strip_, b_transposed_, zeros_, Activation::none, last - first, products);
}

void Products::backward(const Matrix& g, const Matrix& a, const Matrix& b, int n, Matrix& a_delta, Matrix& b_delta) {
  transpose(g, n, g_transposed_);
  dense_forward(g, b, zeros_, Activation::none, n, a_delta);
  dense_forward(g_transposed_, a, zeros_, Activation::none, n, b_delta);
}

}  // namespace infodim::kernels::cpu
