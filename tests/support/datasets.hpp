// Small dependent datasets, and the distance between two results.
#pragma once

#include <cmath>
#include <vector>

#include "base/random.hpp"
#include "data/dataset.hpp"

namespace infodim::testing {

/// Both views see one normal number per row, through noise; a binary view keeps the signs.
inline Dataset dependent_views(Shape shape, int train_rows, uint32_t seed = 0) {
  Dataset data{{shape.rows, shape.x_width}, {shape.rows, shape.y_width}, train_rows, {seed, 1}};
  Random noise({seed, 2});
  for (View* view : {&data.x, &data.y}) {
    Random shared({seed, 3});
    if (shape.binary) view->bits.resize(size_t{1} * shape.rows * view->words());
    for (int row = 0; row < shape.rows; ++row) {
      const double latent = shared.normal();
      for (int column = 0; column < view->width; ++column) {
        const double value = 0.6 * latent + 0.8 * noise.normal();
        if (!shape.binary) view->reals.push_back(static_cast<float>(value));
        if (shape.binary && value > 0) view->bits[row * view->words() + column / 64] |= uint64_t{1} << (column % 64);
      }
    }
  }
  return data;
}

/// The norm of the difference over the norm of the truth. NaN if either holds one, and so fails every comparison.
template <class Number>
double relative_error(const std::vector<Number>& found, const std::vector<Number>& truth) {
  double difference = found.size() == truth.size() ? 0 : NAN, size = 0;
  for (size_t i = 0; i < truth.size() && i < found.size(); ++i) {
    difference += std::pow(found[i] - truth[i], 2);
    size += std::pow(truth[i], 2);
  }
  return std::sqrt(difference / size);
}

}  // namespace infodim::testing
