// Whether an estimate still grows with the training rows, and where it would end.
#pragma once

#include "verdict/judge.hpp"

namespace infodim::verdict {

struct Growth {
  bool continues = false;
  double limit_bits = NAN, error_bits = NAN;  ///< With rows without end.
};

/// From each fold's estimate with all its rows and with half. The shortfall is taken to go as a power of the rows
/// between -1/2 and -1, and the error spans both.
Growth growth_of(const Judgement& found);

}  // namespace infodim::verdict
