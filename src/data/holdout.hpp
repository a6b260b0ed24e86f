// How many rows are kept out of training.
#pragma once

#include "base/setting.hpp"
#include "data/dataset.hpp"

namespace infodim {

struct Holdout {
  double test = 0.1;

  static const Declarations<Holdout>& declared();

  /// None of rows without end. Throws BadSetting unless both parts have at least two rows.
  int rows_of(const Shape& shape) const;
};

}  // namespace infodim
