#include "kernels/cpu/dense.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/dense.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace infodim::kernels::cpu::HWY_NAMESPACE {

constexpr int tile_rows = HWY_REGISTERS >= 32 ? 8 : 4;  // Each is two vectors wide.
constexpr int deepest = 128;  // The terms of a sum that one pass takes, so that its part of `right` stays in L1.

enum class Left { as_is, transposed };

/// Multiplies `rows` rows of left, or of its transpose, by right, over the terms from `first` to `last` (multiples of
/// 16). Each vector of the product starts from begin(row, column) and is handed to finish(row, column, vector).
template <Left Form>
HWY_INLINE void multiply(const Matrix& left, const Matrix& right, int rows, int first, int last, const auto& begin,
                         const auto& finish) {
  const size_t left_step = Form == Left::as_is ? left.stride() : panel_width * panel_width;
  for (int column = 0; column < right.padded_columns(); column += 2 * lanes) {
    for (int row = 0; row < rows; row += tile_rows) {
      Vector sums[tile_rows][2];
      HWY_UNROLL(8)
      for (int r = 0; r < tile_rows; ++r) {
        for (int v = 0; v < 2; ++v) sums[r][v] = begin(row + r, column + v * lanes);
      }
      const float* a = Form == Left::as_is ? left.at(row, first) : left.at(first, row);
      const float *b_0 = right.at(first, column), *b_1 = right.at(first, column + lanes);
      for (int term = first; term < last; term += panel_width) {
        HWY_UNROLL(16)
        for (int k = 0; k < panel_width; ++k) {
          const Vector right_0 = load(b_0 + k * panel_width), right_1 = load(b_1 + k * panel_width);
          HWY_UNROLL(8)
          for (int r = 0; r < tile_rows; ++r) {
            const Vector factor = splat(Form == Left::as_is ? a[r * panel_width + k] : a[k * panel_width + r]);
            sums[r][0] = hn::MulAdd(factor, right_0, sums[r][0]);
            sums[r][1] = hn::MulAdd(factor, right_1, sums[r][1]);
          }
        }
        a += left_step;
        b_0 += panel_width * panel_width;
        b_1 += panel_width * panel_width;
      }
      HWY_UNROLL(8)
      for (int r = 0; r < tile_rows; ++r) {
        for (int v = 0; v < 2; ++v) finish(row + r, column + v * lanes, sums[r][v]);
      }
    }
  }
}

void dense_forward(const Matrix& input, const Matrix& weights, const Matrix& bias, Activation activation, int rows,
                   Matrix& output) {
  const int terms = round_up(input.columns(), panel_width);
  const Panels<const float> biases = bias.panels();
  const Panels<float> outputs = output.panels();
  for (int first = 0; first < terms; first += deepest) {
    const int last = std::min(first + deepest, terms);
    const Vector slope = splat(activation == Activation::leaky_relu && last == terms ? leaky_slope : 1);
    multiply<Left::as_is>(
        input, weights, rows, first, last,
        [=](int row, int column) HWY_ATTR { return load(first == 0 ? biases.at(0, column) : outputs.at(row, column)); },
        [=](int row, int column, Vector sum)
            HWY_ATTR { store(hn::Max(sum, hn::Mul(sum, slope)), outputs.at(row, column)); });
  }
}

void dense_backward(const Matrix& delta, const Matrix& transposed, const Matrix& input, Activation activation, int rows,
                    Matrix& earlier_delta) {
  const Panels<const float> inputs = input.panels();
  const Panels<float> earlier = earlier_delta.panels();
  const Vector slope = splat(activation == Activation::leaky_relu ? leaky_slope : 1);
  multiply<Left::as_is>(
      delta, transposed, rows, 0, round_up(delta.columns(), panel_width),
      [](int, int) HWY_ATTR { return hn::Zero(tag); },
      [=](int row, int column, Vector sum) HWY_ATTR {
        const auto passed = hn::Gt(load(inputs.at(row, column)), hn::Zero(tag));
        store(hn::IfThenElse(passed, sum, hn::Mul(sum, slope)), earlier.at(row, column));
      });
}

void dense_learn(const Matrix& input, const Matrix& delta, int rows, AdamStep step, Parameter& weights) {
  const Adam adam(weights, step);
  const Panels<float> values = weights.value.panels();
  multiply<Left::transposed>(
      input, delta, input.columns(), 0, round_up(rows, panel_width),
      [=](int row, int column) HWY_ATTR {
        adam.fetch(values.index(row, column));
        return hn::Zero(tag);
      },
      [=](int row, int column, Vector gradient) HWY_ATTR { adam.update(values.index(row, column), gradient); });
}

void bias_learn(const Matrix& delta, int rows, AdamStep step, Parameter& bias) {
  const Adam adam(bias, step);
  for (int column = 0; column < delta.columns(); column += lanes) {
    Vector sums[4] = {hn::Zero(tag), hn::Zero(tag), hn::Zero(tag), hn::Zero(tag)};
    for (int row = 0; row < rows; row += 4) {
      for (int r = 0; r < 4; ++r) sums[r] = hn::Add(sums[r], load(delta.at(row + r, column)));
    }
    adam.update(bias.value.panels().index(0, column), hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
  }
}

void transpose(const Matrix& source, int rows, Matrix& target) {
  // Interleaving the first half of the rows with the second, once for each bit of an index, transposes a square.
  for (int column = 0; column < round_up(source.columns(), panel_width); column += lanes) {
    for (int row = 0; row < round_up(rows, panel_width); row += lanes) {
      const float* from = source.at(row, column);
      float* to = target.at(column, row);
      Vector square[lanes];
      for (int r = 0; r < lanes; ++r) square[r] = load(from + r * panel_width);
      HWY_UNROLL(4)
      for (int round = 1; round < lanes; round *= 2) {
        Vector mixed[lanes];
        for (int r = 0; r < lanes / 2; ++r) {
          mixed[2 * r] = hn::InterleaveWholeLower(tag, square[r], square[r + lanes / 2]);
          mixed[2 * r + 1] = hn::InterleaveWholeUpper(tag, square[r], square[r + lanes / 2]);
        }
        for (int r = 0; r < lanes; ++r) square[r] = mixed[r];
      }
      for (int r = 0; r < lanes; ++r) store(square[r], to + r * panel_width);
    }
  }
}

}  // namespace infodim::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace infodim::kernels::cpu {

HWY_EXPORT(dense_forward);
void dense_forward(const Matrix& input, const Matrix& weights, const Matrix& bias, Activation activation, int rows,
                   Matrix& output) {
  HWY_DYNAMIC_DISPATCH(dense_forward)(input, weights, bias, activation, rows, output);
}

HWY_EXPORT(dense_backward);
void dense_backward(const Matrix& delta, const Matrix& transposed, const Matrix& input, Activation activation, int rows,
                    Matrix& earlier_delta) {
  HWY_DYNAMIC_DISPATCH(dense_backward)(delta, transposed, input, activation, rows, earlier_delta);
}

HWY_EXPORT(dense_learn);
void dense_learn(const Matrix& input, const Matrix& delta, int rows, AdamStep step, Parameter& weights) {
  HWY_DYNAMIC_DISPATCH(dense_learn)(input, delta, rows, step, weights);
}

HWY_EXPORT(bias_learn);
void bias_learn(const Matrix& delta, int rows, AdamStep step, Parameter& bias) {
  HWY_DYNAMIC_DISPATCH(bias_learn)(delta, rows, step, bias);
}

HWY_EXPORT(transpose);
void transpose(const Matrix& source, int rows, Matrix& target) {
  HWY_DYNAMIC_DISPATCH(transpose)(source, rows, target);
}

}  // namespace infodim::kernels::cpu
#endif
