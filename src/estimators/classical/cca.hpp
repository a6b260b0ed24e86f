// Canonical correlation analysis: the information, if the views were jointly normal.
#pragma once

#include <vector>

#include "data/dataset.hpp"

namespace infodim {

inline constexpr int cca_most_columns = 4096;  ///< In either view.

struct Cca {
  std::vector<double> correlations;  ///< Descending, on the training rows.
  double mi_bits = 0;                ///< -1/2 sum of log2(1 - rho^2).
  double mi_test_bits = 0;  ///< The held-out rows' mean log ratio of the fitted joint density to its marginals'.
  bool saturated = false;   ///< Whether a correlation is 1 within rounding, so that the sums are arbitrary.
};

/// At most `most` pairs of directions, within the numerical range of each view.
Cca canonical_correlations(const Dataset& data, int most);

}  // namespace infodim
