// Pairs that were stored more than once. A critic would learn one by heart, and be rewarded on its held-out copy.
#pragma once

#include "data/recordings/pairs.hpp"

namespace infodim {

/// Returns how many it dropped. Continuous data keep one of each pair, unless that makes up a twentieth of all, as
/// silence may. Discrete data repeat by chance, and lose only the repeats that chance cannot explain.
int drop_copies(Pairs& pairs);

}  // namespace infodim
