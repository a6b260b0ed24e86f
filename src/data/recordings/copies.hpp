// Pairs that were stored more than once. A critic would learn one by heart, and be rewarded on its held-out copy.
#pragma once

#include "data/recordings/pairs.hpp"

namespace infodim {

/// Returns how many it dropped. A pair that chance cannot repeat is kept once. All others, such as silent bins, are
/// thinned only by as much as the data were copied, so that the distribution stays as it is.
int drop_copies(Pairs& pairs);

}  // namespace infodim
