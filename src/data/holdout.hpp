// How many rows are kept out of training.
#pragma once

#include "base/setting.hpp"

namespace infodim {

struct Holdout {
  double test = 0.1;

  static const Declarations<Holdout>& declared();

  /// Throws BadSetting unless both parts have at least two rows.
  int rows_of(int all_rows) const;
};

}  // namespace infodim
