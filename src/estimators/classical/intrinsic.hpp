// The intrinsic dimension of one view, from the distances between neighbouring rows.
#pragma once

#include "base/setting.hpp"
#include "data/dataset.hpp"

namespace infodim {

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

IntrinsicDimension intrinsic_dimension(const View& view, int neighbours, int most_rows = intrinsic_most_rows);

}  // namespace infodim
