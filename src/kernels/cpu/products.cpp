#include "kernels/cpu/products.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cpu/dense.hpp"
#include "kernels/training.hpp"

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

PairNorm::PairNorm(int rows, int hidden, int strip_rows)
    : hidden_(hidden),
      products_(rows, hidden, strip_rows),
      squares_(2, rows),
      inverse_roots_(strip_rows, rows),
      quotients_(strip_rows, rows),
      through_{Matrix(strip_rows, hidden), Matrix(strip_rows, hidden)},
      sums_(rows) {}

void PairNorm::centre(Matrix& matrix) {
  std::ranges::fill(sums_, 0);
  Matrix::for_each(n_, hidden_, [&](int i, int h) { sums_[i] += matrix(i, h); });
  Matrix::for_each(n_, hidden_, [&](int i, int h) { matrix(i, h) -= sums_[i] / hidden_; });
}

void PairNorm::prepare(Halves& halves, int n) {
  n_ = n;
  for (const int side : {0, 1}) {
    centre(halves[side]);
    for (int i = 0; i < n; ++i) squares_(side, i) = 0;
    Matrix::for_each(n, hidden_, [&](int i, int h) { squares_(side, i) += halves[side](i, h) * halves[side](i, h); });
  }
  products_.prepare(halves[1], n);
}

void PairNorm::normalise(const Halves& halves, int first, int last, float offset, Matrix& strip) {
  products_.strip(halves[0], first, last, inverse_roots_);
  const float share = 1.0F / hidden_;
  Matrix::for_each(last - first, n_, [&](int r, int j) {
    const float variance = share * (squares_(0, first + r) + squares_(1, j) + 2 * inverse_roots_(r, j));
    inverse_roots_(r, j) = 1 / std::sqrt(std::max(variance, 0.0F) + static_cast<float>(layer_norm_epsilon));
    quotients_(r, j) = strip(r, j) * inverse_roots_(r, j);
    strip(r, j) = quotients_(r, j) + offset;
  });
}

void PairNorm::undo(Matrix& g) {
  const float share = 1.0F / hidden_;
  Matrix::for_each(n_, n_, [&](int i, int j) {
    g(i, j) *= inverse_roots_(i, j);
    quotients_(i, j) *= -share * g(i, j) * inverse_roots_(i, j);
  });
}

void PairNorm::backward(const Halves& halves, Halves& deltas) {
  products_.backward(quotients_, halves[0], halves[1], n_, through_[0], through_[1]);
  for (const int side : {0, 1}) {
    std::ranges::fill(sums_, 0);
    Matrix::for_each(n_, n_, [&](int i, int j) { sums_[side == 0 ? i : j] += quotients_(i, j); });
    Matrix::for_each(n_, hidden_,
                     [&](int i, int h) { deltas[side](i, h) += through_[side](i, h) + sums_[i] * halves[side](i, h); });
    centre(deltas[side]);
  }
}

}  // namespace infodim::kernels::cpu
