#include "kernels/cpu/head.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cpu/dense.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/head.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace infodim::kernels::cpu::HWY_NAMESPACE {

// With slope s, leaky_relu(a + b) = (1 - s) max(a, -b) + s a + b. Only the first term couples i and j, and it costs a
// maximum and a multiply-add.
constexpr float slope = leaky_slope;
constexpr float absent = -1e30F;  // The score of a padding column, whose exponential is zero.
constexpr int tile_rows = HWY_REGISTERS >= 32 ? 8 : 4;

HWY_INLINE Vector exponential(Vector x) { return hn::Exp(tag, x); }

/// Leaves -transpose(B) in b_transposed, and w . B[j] in column_terms.
void prepare_columns(const Matrix& b, const Matrix& w, int n, HeadWorkspace& work) {
  cpu::transpose(b, round_up(n, 2 * lanes), work.b_transposed);
  for (int j = 0; j < round_up(n, 2 * lanes); j += lanes) {
    float* column = work.b_transposed.at(0, j);
    Vector term = hn::Zero(tag);
    for (int h = 0; h < w.columns(); ++h, column += panel_width) {
      term = hn::MulAdd(load(column), splat(*w.at(0, h)), term);
      store(hn::Neg(load(column)), column);
    }
    store(hn::IfThenElse(hn::FirstN(tag, std::max(n - j, 0)), term, splat(absent)), work.column_terms.at(0, j));
    store(splat(absent), work.column_largest.at(0, j));
    store(hn::Zero(tag), work.column_sums.at(0, j));
  }
}

/// Scores rows `first` to `last` against all n columns.
void score_strip(const Matrix& a, const Matrix& w, int first, int last, int n, HeadWorkspace& work) {
  const int hidden = round_up(w.columns(), panel_width);
  const Panels<float> scores = work.scores.panels();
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
        const float *b_0 = work.b_transposed.at(h, j), *b_1 = work.b_transposed.at(h, j + lanes);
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
        const Vector column_term = load(work.column_terms.at(0, j + v * lanes));
        HWY_UNROLL(8)
        for (int r = 0; r < tile_rows; ++r) {
          store(hn::MulAdd(sums[r][v], splat(1 - slope), hn::Add(column_term, splat(row_terms[r]))),
                scores.at(i - first + r, j + v * lanes));
        }
      }
    }
  }
}

/// Finishes the strip's rows, and adds it to the columns' running sums.
void sum_strip(int first, int last, int n, HeadWorkspace& work) {
  const Panels<float> scores = work.scores.panels();
  for (int r = 0; r < last - first; ++r) {
    Vector largest = splat(absent), sum = hn::Zero(tag);
    for (int j = 0; j < n; j += lanes) largest = hn::Max(largest, load(scores.at(r, j)));
    largest = hn::MaxOfLanes(tag, largest);
    for (int j = 0; j < n; j += lanes) sum = hn::Add(sum, exponential(hn::Sub(load(scores.at(r, j)), largest)));
    *work.row_sums.at(0, first + r) = hn::GetLane(largest) + std::log(hn::ReduceSum(tag, sum));
  }
  for (int j = 0; j < n; j += lanes) {
    const Vector before = load(work.column_largest.at(0, j));
    Vector largest = before;
    for (int r = 0; r < last - first; ++r) largest = hn::Max(largest, load(scores.at(r, j)));
    Vector sum = hn::Mul(load(work.column_sums.at(0, j)), exponential(hn::Sub(before, largest)));
    for (int r = 0; r < last - first; ++r) sum = hn::Add(sum, exponential(hn::Sub(load(scores.at(r, j)), largest)));
    store(largest, work.column_largest.at(0, j));
    store(sum, work.column_sums.at(0, j));
  }
}

double head_information(const Matrix& a, const Matrix& b, const Matrix& w, int n, HeadWorkspace& work) {
  prepare_columns(b, w, n, work);
  double total = 0;
  for (int first = 0; first < n; first += work.scores.rows()) {
    const int last = std::min(first + work.scores.rows(), n);
    score_strip(a, w, first, last, n, work);
    sum_strip(first, last, n, work);
    for (int i = first; i < last; ++i) total += *work.scores.at(i - first, i) - 0.5 * *work.row_sums.at(0, i);
  }
  for (int j = 0; j < n; ++j) {
    float& sum = *work.column_sums.at(0, j);
    sum = *work.column_largest.at(0, j) + std::log(sum);
    total -= 0.5 * sum;
  }
  return total / n + std::log(n);
}

/// Turns the scores into G, the loss's gradient with respect to them, and the log-sum-exps into G's marginal sums.
void score_gradient(int n, HeadWorkspace& work) {
  const Panels<float> g = work.scores.panels();
  for (int i = 0; i < round_up(n, tile_rows); ++i) {
    const Vector row = splat(*work.row_sums.at(0, i));
    for (int j = 0; j < n; j += lanes) {
      const Vector score = load(g.at(i, j)), column = load(work.column_sums.at(0, j));
      const Vector both = hn::Add(exponential(hn::Sub(score, row)), exponential(hn::Sub(score, column)));
      store(hn::IfThenElseZero(hn::FirstN(tag, i < n ? n - j : 0), hn::Mul(both, splat(0.5F / n))), g.at(i, j));
    }
  }
  for (int i = 0; i < n; ++i) *g.at(i, i) -= 1.0F / n;
  for (int i = 0; i < n; ++i) {
    Vector sum = hn::Zero(tag);
    for (int j = 0; j < n; j += lanes) sum = hn::Add(sum, load(g.at(i, j)));
    *work.row_sums.at(0, i) = hn::ReduceSum(tag, sum);
  }
  for (int j = 0; j < n; j += lanes) {
    Vector sum = hn::Zero(tag);
    for (int i = 0; i < n; ++i) sum = hn::Add(sum, load(g.at(i, j)));
    store(sum, work.column_sums.at(0, j));
  }
}

/// For one vector of hidden units: p[i] = the sum of G[i][j] over the j with A[i] + B[j] > 0, and q[j] likewise.
HWY_INLINE void sum_active(const float* a, const float* b, Panels<float> g, int n, float* p, float* q) {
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

void head_gradient(const Matrix& a, const Matrix& b, const Matrix& w, int n, HeadWorkspace& work, Matrix& a_delta,
                   Matrix& b_delta, Matrix& w_terms) {
  HWY_NAMESPACE::head_information(a, b, w, n, work);
  score_gradient(n, work);
  for (int h = 0; h < w.columns(); h += lanes) {
    sum_active(a.at(0, h), b.at(0, h), work.scores.panels(), n, a_delta.at(0, h), b_delta.at(0, h));
    const Vector weight = load(w.at(0, h));
    for (int i = 0; i < n; ++i) {
      // Where a unit is not active, its slope still passes that share of G.
      const Vector p = hn::MulAdd(load(a_delta.at(i, h)), splat(1 - slope), splat(slope * *work.row_sums.at(0, i)));
      const Vector q = hn::MulAdd(load(b_delta.at(i, h)), splat(1 - slope), splat(slope * *work.column_sums.at(0, i)));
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

HeadWorkspace::HeadWorkspace(int rows, int hidden, int strip_rows)
    : scores(strip_rows, rows),
      b_transposed(hidden, rows),
      row_sums(1, rows),
      column_terms(1, rows),
      column_largest(1, rows),
      column_sums(1, rows) {}

HWY_EXPORT(head_information);
double head_information(const Matrix& a, const Matrix& b, const Matrix& w, int n, HeadWorkspace& work) {
  return HWY_DYNAMIC_DISPATCH(head_information)(a, b, w, n, work);
}

HWY_EXPORT(head_gradient);
void head_gradient(const Matrix& a, const Matrix& b, const Matrix& w, int n, HeadWorkspace& work, Matrix& a_delta,
                   Matrix& b_delta, Matrix& w_terms) {
  HWY_DYNAMIC_DISPATCH(head_gradient)(a, b, w, n, work, a_delta, b_delta, w_terms);
}

}  // namespace infodim::kernels::cpu
#endif
