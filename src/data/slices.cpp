#include "data/slices.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/error.hpp"

namespace infodim {
namespace {

void append_row(const View& from, size_t row, View& to) {
  ++to.rows;
  if (from.binary()) {
    std::copy_n(&from.bits[row * from.words()], from.words(), std::back_inserter(to.bits));
  } else {
    to.reals.resize(to.reals.size() + to.width);
    from.read(row, &to.reals[to.reals.size() - to.width]);
  }
}

}  // namespace

Shape SliceShape::of_pairs() const {
  if (2 * distance > length) {
    throw BadSetting("distance", fmt::format("distance = {} is more than half the lattice's length of {}; lower it, or "
                                             "use a longer lattice",
                                             distance, length));
  }
  return {lattices * (length - distance), columns(), columns(), binary, length - distance};
}

bool has_open_edges(const View& slices, const SliceShape& shape) {
  const int rows = std::min(slices.rows, 20'000), L = shape.side;
  std::vector<float> slice(slices.width);
  for (int stride = 1; stride < shape.sites; stride *= L) {
    double inner = 0, excess = 0, excess_squares = 0;
    for (int64_t i = 0; i < rows; ++i) {
      slices.read(i * slices.rows / rows, slice.data());
      double own_inner = 0, own_seam = 0;
      for (int site = 0; site < shape.sites; ++site) {
        const bool is_last = site / stride % L == L - 1;
        const int next = is_last ? site - (L - 1) * stride : site + stride;
        for (int c = 0; c < shape.channels; ++c) {
          const double step = slice[site * shape.channels + c] - slice[next * shape.channels + c];
          (is_last ? own_seam : own_inner) += step * step;
        }
      }
      const double own_excess = own_seam - own_inner / (L - 1);
      inner += own_inner / (L - 1);
      excess += own_excess;
      excess_squares += own_excess * own_excess;
    }
    if (std::abs(excess) > std::max(0.1 * inner, 8 * std::sqrt(excess_squares))) return true;
  }
  return false;
}

Dataset paired(const Slices& slices, int held_out) {
  const SliceShape& shape = slices.shape;
  const Shape pairs = shape.of_pairs();
  const int training = shape.lattices - held_out / pairs.rows_together;
  Dataset data{{0, pairs.x_width}, {0, pairs.y_width}, pairs.rows - held_out, slices.origin};
  for (const auto& [first, end] : {std::pair(0, training), {training, shape.lattices}}) {
    if (first == end) continue;
    const View part = slices.read(first, end);
    // Successive rows come from different lattices, since neighbouring slices are alike and would share a batch.
    for (int slice = 0; slice < pairs.rows_together; ++slice) {
      for (size_t row = slice; row < part.rows; row += shape.length) {
        append_row(part, row, data.x);
        append_row(part, row + shape.distance, data.y);
      }
    }
  }
  data.observables = slices.observables();
  return data;
}

}  // namespace infodim
