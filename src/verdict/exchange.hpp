// The null of a conditional question: each sample takes Y from another with nearly the same Z. Both views then depend
// on Z as they did, and on each other only through it.
#pragma once

#include <span>

#include "base/random.hpp"
#include "data/recordings/pairs.hpp"

namespace infodim::verdict {

/// Permutes the samples' starts, which are in random order, within small cells of Z's values.
void exchange_among_alike(const Pairs& pairs, std::span<int> starts, Random& random);

/// For each sample, the one at its place in another trial of its condition, which lies that share of the way round
/// them.
std::vector<int> partners_in_condition(const Pairs& pairs, double share);

}  // namespace infodim::verdict
