#include "kernels/cpu/head.hpp"

#include "kernels/cpu/dense.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/head.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace infodim::kernels::cpu::HWY_NAMESPACE {

// With slope s, leaky_relu(a + b) = (1 - s) max(a, -b) + s a + b. Only the first term couples i and j, and it costs a
// maximum and a multiply-add.
constexpr float slope = leaky_slope;
constexpr int tile_rows = HWY_REGISTERS >= 32 ? 8 : 4;

void prepare_columns(const Matrix& b, const Matrix& w, float offset, int n, HeadColumns& columns) {
  cpu::transpose(b, round_up(n, 2 * lanes), columns.minus_transposed);
  for (int j = 0; j < round_up(n, 2 * lanes); j += lanes) {
    float* column = columns.minus_transposed.at(0, j);
    Vector term = splat(offset);
    for (int h = 0; h < w.columns(); ++h, column += panel_width) {
      term = hn::MulAdd(load(column), splat(*w.at(0, h)), term);
      store(hn::Neg(load(column)), column);
    }
    store(term, columns.terms.at(0, j));
  }
}

void head_scores(const Matrix& a, const HeadColumns& columns, const Matrix& w, int first, int last, int n,
                 Matrix& strip) {
  const int hidden = round_up(w.columns(), panel_width);
  const Panels<float> scores = strip.panels();
  for (int i = first; i < last; i += tile_rows) {
    float row_terms[tile_rows];
    for (int r = 0; r < tile_rows; ++r) {
      Vector term = hn::Zero(tag);
      for (int h = 0; h < hidden; h += lanes) term = hn::MulAdd(load(a.at(i + r, h)), load(w.at(0, h)), term);
      row_terms[r] = slope * hn::ReduceSum(tag, term);
    }
    for (int j = 0; j < n; j += 2 * lanes) {
      Vector sums[tile_rows][2];
      for (auto& pair : sums) pair[0] = pair[1] = hn::Zero(tag);
      for (int h = 0; h < hidden; h += panel_width) {
        const float *rows = a.at(i, h), *weights = w.at(0, h);
        const float *b_0 = columns.minus_transposed.at(h, j), *b_1 = columns.minus_transposed.at(h, j + lanes);
        HWY_UNROLL(4)
        for (int k = 0; k < panel_width; ++k) {
          const Vector minus_b[2] = {load(b_0 + k * panel_width), load(b_1 + k * panel_width)};
          const Vector weight = splat(weights[k]);
          HWY_UNROLL(8)
          for (int r = 0; r < tile_rows; ++r) {
            const Vector own = splat(rows[r * panel_width + k]);
            for (int v = 0; v < 2; ++v) sums[r][v] = hn::MulAdd(hn::Max(own, minus_b[v]), weight, sums[r][v]);
          }
        }
      }
      for (int v = 0; v < 2; ++v) {
        const Vector column_term = load(columns.terms.at(0, j + v * lanes));
        HWY_UNROLL(8)
        for (int r = 0; r < tile_rows; ++r) {
          store(hn::MulAdd(sums[r][v], splat(1 - slope), hn::Add(column_term, splat(row_terms[r]))),
                scores.at(i - first + r, j + v * lanes));
        }
      }
    }
  }
}

/// For one vector of hidden units: p[i] = the sum of G[i][j] over the j with A[i] + B[j] > 0, and q[j] likewise.
HWY_INLINE void sum_active(const float* a, const float* b, Panels<const float> g, int n, float* p, float* q) {
  for (int j = 0; j < n; ++j) store(hn::Zero(tag), q + j * panel_width);
  for (int i = 0; i < n; i += tile_rows) {
    Vector minus_a[tile_rows], sums[tile_rows];
    for (int r = 0; r < tile_rows; ++r) {
      minus_a[r] = hn::Neg(load(a + (i + r) * panel_width));
      sums[r] = hn::Zero(tag);
    }
    for (int j = 0; j < n; ++j) {
      const float* column = g.at(i, j);
      const Vector other = load(b + j * panel_width);
      Vector column_sums[2] = {load(q + j * panel_width), hn::Zero(tag)};
      HWY_UNROLL(8)
      for (int r = 0; r < tile_rows; ++r) {
        const auto active = hn::Gt(other, minus_a[r]);
#if HWY_TARGET <= HWY_AVX3
        const Vector entry = splat(column[r * panel_width]);
        sums[r] = hn::MaskedAddOr(sums[r], active, sums[r], entry);
        column_sums[r % 2] = hn::MaskedAddOr(column_sums[r % 2], active, column_sums[r % 2], entry);
#else
        const Vector entry = hn::IfThenElseZero(active, splat(column[r * panel_width]));
        sums[r] = hn::Add(sums[r], entry);
        column_sums[r % 2] = hn::Add(column_sums[r % 2], entry);
#endif
      }
      store(hn::Add(column_sums[0], column_sums[1]), q + j * panel_width);
    }
    for (int r = 0; r < tile_rows; ++r) store(sums[r], p + (i + r) * panel_width);
  }
}

void head_backward(const Matrix& a, const Matrix& b, const Matrix& w, int n, const Loss& loss, Matrix& a_delta,
                   Matrix& b_delta, Matrix& w_terms) {
  for (int h = 0; h < w.columns(); h += lanes) {
    sum_active(a.at(0, h), b.at(0, h), loss.scores.panels(), n, a_delta.at(0, h), b_delta.at(0, h));
    const Vector weight = load(w.at(0, h));
    for (int i = 0; i < n; ++i) {
      // Where a unit is not active, its slope still passes that share of G.
      const Vector p = hn::MulAdd(load(a_delta.at(i, h)), splat(1 - slope), splat(slope * *loss.row_sums.at(0, i)));
      const Vector q = hn::MulAdd(load(b_delta.at(i, h)), splat(1 - slope), splat(slope * *loss.column_sums.at(0, i)));
      store(hn::MulAdd(load(a.at(i, h)), p, hn::Mul(load(b.at(i, h)), q)), w_terms.at(i, h));
      store(hn::Mul(p, weight), a_delta.at(i, h));
      store(hn::Mul(q, weight), b_delta.at(i, h));
    }
  }
}

}  // namespace infodim::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace infodim::kernels::cpu {

HWY_EXPORT(prepare_columns);
void prepare_columns(const Matrix& b, const Matrix& w, float offset, int n, HeadColumns& columns) {
  HWY_DYNAMIC_DISPATCH(prepare_columns)(b, w, offset, n, columns);
}

HWY_EXPORT(head_scores);
void head_scores(const Matrix& a, const HeadColumns& columns, const Matrix& w, int first, int last, int n,
                 Matrix& strip) {
  HWY_DYNAMIC_DISPATCH(head_scores)(a, columns, w, first, last, n, strip);
}

HWY_EXPORT(head_backward);
void head_backward(const Matrix& a, const Matrix& b, const Matrix& w, int n, const Loss& loss, Matrix& a_delta,
                   Matrix& b_delta, Matrix& w_terms) {
  HWY_DYNAMIC_DISPATCH(head_backward)(a, b, w, n, loss, a_delta, b_delta, w_terms);
}

}  // namespace infodim::kernels::cpu
#endif
