// The estimates that need no training, with which the neural one is compared.
#pragma once

#include <span>
#include <vector>

#include "base/linear_algebra.hpp"
#include "base/setting.hpp"
#include "data/dataset.hpp"

namespace infodim {

inline constexpr int cca_most_columns = 4096;  ///< In either view.

struct Cca {
  std::vector<double> correlations;  ///< Descending, on the training rows.
  double mi_bits = 0;                ///< -1/2 sum of log2(1 - rho^2).
  double mi_test_bits = 0;  ///< The held-out rows' mean log ratio of the fitted joint density to its marginals'.
  bool saturated = false;   ///< Whether a correlation is 1 within rounding, so that the sums are arbitrary.
};

/// The information, if the views were jointly normal, in at most `most` pairs of directions within the numerical range
/// of each view.
Cca canonical_correlations(const Dataset& data, int most);

struct Neighbour {
  double distance;
  int row;

  auto operator<=>(const Neighbour&) const = default;
};

/// For each of the rows `queries`, exactly its `count` nearest among the other rows of `candidates`, nearest first.
std::vector<std::vector<Neighbour>> nearest_rows(const RowMajor<float>& points, std::span<const int> queries,
                                                 std::span<const int> candidates, int count);

struct LevinaBickel {
  int neighbours = 20;

  static const Declarations<LevinaBickel>& declared();
};

/// The time grows as the square of the rows, so of more than this an even selection is taken.
inline constexpr int intrinsic_most_rows = 20'000;

struct IntrinsicDimension {
  double levina_bickel, two_nn;  ///< NaN if too few distinct rows are left, or their distances are mostly tied.
  int copies;                    ///< Rows that were dropped, as copies or near-copies of another.
};

/// Of one view, from the distances between neighbouring rows.
IntrinsicDimension intrinsic_dimension(const View& view, int neighbours, int most_rows = intrinsic_most_rows);

/// What a separable critic with two dimensions, lambda cos kappa (u - v), can show of one pair of normal numbers.
struct Circle {
  double lambda, kappa, mi_bits;
};

/// The InfoNCE estimate with an infinite batch, where the pair shares `bits`.
double circle_bits(double bits, double lambda, double kappa);

Circle best_circle(double bits);

}  // namespace infodim
