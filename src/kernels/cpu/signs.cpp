#include "kernels/cpu/signs.hpp"

#include <hwy/cache_control.h>

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/signs.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace infodim::kernels::cpu::HWY_NAMESPACE {

constexpr int vectors = panel_width / lanes;  // In one row of a panel.
constexpr int tile_rows = 8 / vectors;
constexpr int table_floats = 16 * panel_width, word_floats = 16 * table_floats;
constexpr uint64_t lookup_bits = 0x7878787878787878;

HWY_INLINE Lookups to_lookups(uint64_t bits) { return {bits << 3 & lookup_bits, bits >> 1 & lookup_bits}; }
HWY_INLINE uint64_t to_bits(Lookups lookups) { return lookups.even >> 3 | lookups.odd << 1; }

/// The 16 tables of 64 consecutive rows of one panel, in the order of a Lookups' bytes.
HWY_INLINE void tabulate(const float* rows, float* tables) {
  for (int table = 0; table < 16; ++table) {
    const float* four = rows + (table % 8 * 2 + table / 8) * 4 * panel_width;
    for (int v = 0; v < panel_width; v += lanes) {
      Vector pairs[2][4];
      for (int half = 0; half < 2; ++half) {
        const Vector a = load(four + 2 * half * panel_width + v), b = load(four + (2 * half + 1) * panel_width + v);
        pairs[half][3] = hn::Add(a, b);
        pairs[half][0] = hn::Neg(pairs[half][3]);
        pairs[half][1] = hn::Sub(a, b);
        pairs[half][2] = hn::Sub(b, a);
      }
      HWY_UNROLL(16)
      for (int entry = 0; entry < 16; ++entry) {
        store(hn::Add(pairs[0][entry % 4], pairs[1][entry / 4]),
              tables + table * table_floats + entry * panel_width + v);
      }
    }
  }
}

/// Adds to each row of the tile its 16 entries.
HWY_INLINE void look_up(const float* tables, const Lookups* lookups, Vector (&sums)[tile_rows][vectors]) {
  const auto* places = reinterpret_cast<const char*>(lookups);
  HWY_UNROLL(8)
  for (int table = 0; table < 16; table += 2) {
    HWY_UNROLL(8)
    for (int r = 0; r < tile_rows; ++r) {
      uint16_t two = 0;  // Loads are the bottleneck, so one fetches two places.
      std::memcpy(&two, places + r * sizeof(Lookups) + table, sizeof two);
      const size_t both = two;
      const float* first = tables + table * table_floats + (both & 0xFF) * 2;
      const float* second = tables + (table + 1) * table_floats + (both >> 8) * 2;
      for (int v = 0; v < vectors; ++v) {
        sums[r][v] = hn::Add(hn::Add(sums[r][v], load(first + v * lanes)), load(second + v * lanes));
      }
    }
  }
}

void signs_forward(Signs& signs, const Matrix& weights, const Matrix& bias, Matrix& output) {
  float* tables = signs.tables.at(0, 0);
  const int rows = signs.rows, words = signs.words();
  for (int column = 0; column < weights.columns(); column += panel_width) {
    const float *panel = weights.at(0, column), *biases = bias.at(0, column);
    float* outputs = output.at(0, column);
    for (int word = 0; word < words; ++word, panel += 64 * panel_width) {
      tabulate(panel, tables);
      const Lookups* lookups = &signs.by_row[word * signs.row_stride];
      const Vector slope = splat(word + 1 == words ? leaky_slope : 1);
      for (int row = 0; row < rows; row += tile_rows) {
        for (int line = 0; line < tile_rows / 2; ++line) hwy::Prefetch(panel + (64 + row / 2 + line) * panel_width);
        float* tile = outputs + row * panel_width;
        Vector sums[tile_rows][vectors];
        for (int i = 0; i < 8; ++i) {
          sums[i / vectors][i % vectors] = load(word == 0 ? biases + i % vectors * lanes : tile + i * lanes);
        }
        look_up(tables, lookups + row, sums);
        for (int i = 0; i < 8; ++i) {
          const Vector sum = sums[i / vectors][i % vectors];
          store(hn::Max(sum, hn::Mul(sum, slope)), tile + i * lanes);
        }
      }
    }
  }
}

/// Swaps ever smaller blocks across the diagonal of a 64 x 64 matrix of bits.
HWY_INLINE void transpose_bits(uint64_t (&square)[64]) {
  uint64_t low_halves = 0xFFFFFFFF;
  HWY_UNROLL(6)
  for (int size = 32; size > 0; size /= 2, low_halves ^= low_halves << size) {
    for (int block = 0; block < 64; block += 2 * size) {
      for (int row = block; row < block + size; ++row) {
        const uint64_t unequal = (square[row] >> size ^ square[row + size]) & low_halves;
        square[row] ^= unequal << size;
        square[row + size] ^= unequal;
      }
    }
  }
}

void fill_by_column(Signs& signs, int batch_words) {
  for (int word = 0; word < signs.words(); ++word) {
    for (int part = 0; part < batch_words; ++part) {
      uint64_t square[64];
      for (int i = 0; i < 64; ++i) square[i] = to_bits(signs.by_row[word * signs.row_stride + 64 * part + i]);
      transpose_bits(square);
      Lookups* block = &signs.by_column[(word * batch_words + part) * 64];
      for (int i = 0; i < 64; ++i) block[i] = to_lookups(square[i]);
    }
  }
}

void signs_learn(Signs& signs, const Matrix& delta, AdamStep step, Parameter& weights) {
  const int batch_words = (signs.rows + 63) / 64, inputs = signs.columns;
  fill_by_column(signs, batch_words);
  float* tables = signs.tables.at(0, 0);
  const Adam adam(weights, step);
  for (int column = 0; column < delta.columns(); column += panel_width) {
    for (int part = 0; part < batch_words; ++part) tabulate(delta.at(64 * part, column), tables + part * word_floats);
    const size_t panel = weights.value.panels().index(0, column);
    for (int input = 0; input < inputs; input += tile_rows) {
      const size_t tile = panel + input * panel_width;
      const Lookups* lookups = &signs.by_column[input / 64 * batch_words * 64 + input % 64];
      Vector sums[tile_rows][vectors];
      for (int i = 0; i < 8; ++i) sums[i / vectors][i % vectors] = hn::Zero(tag);
      for (int part = 0; part < batch_words; ++part) look_up(tables + part * word_floats, lookups + 64 * part, sums);
      HWY_UNROLL(8)
      for (int i = 0; i < 8; ++i) {
        // The padding's bits read as -1, but its weights must stay zero.
        if (input + i / vectors < inputs) adam.update(tile + i * lanes, sums[i / vectors][i % vectors]);
      }
    }
  }
}

void gather(Signs& signs, const uint64_t* bits, std::span<const int> chosen) {
  signs.rows = static_cast<int>(chosen.size());
  const size_t words = signs.words(), row_stride = signs.row_stride;
  Lookups* by_row = signs.by_row.data();
  for (size_t row = 0; row < chosen.size(); ++row) {
    const uint64_t* source = bits + chosen[row] * words;
    for (size_t word = 0; word < words; ++word) by_row[word * row_stride + row] = to_lookups(source[word]);
  }
}

}  // namespace infodim::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace infodim::kernels::cpu {

Signs::Signs(int most_rows, int columns)
    : columns(columns),
      row_stride(round_up(most_rows, 64)),
      by_row(size_t{1} * words() * row_stride),
      by_column(by_row.size()),
      tables(4 * row_stride, panel_width) {}

HWY_EXPORT(gather);
void Signs::gather(const uint64_t* bits, std::span<const int> chosen) {
  HWY_DYNAMIC_DISPATCH(gather)(*this, bits, chosen);
}

HWY_EXPORT(signs_forward);
void signs_forward(Signs& signs, const Matrix& weights, const Matrix& bias, Matrix& output) {
  HWY_DYNAMIC_DISPATCH(signs_forward)(signs, weights, bias, output);
}

HWY_EXPORT(signs_learn);
void signs_learn(Signs& signs, const Matrix& delta, AdamStep step, Parameter& weights) {
  HWY_DYNAMIC_DISPATCH(signs_learn)(signs, delta, step, weights);
}

}  // namespace infodim::kernels::cpu
#endif
