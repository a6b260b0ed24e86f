// Teaches the network the functions of a slice that are most correlated with themselves at the distance.
#pragma once

#include "estimators/modes/network.hpp"

namespace infodim::modes {

/// The gradient, with respect to each embedding, of minus the sum of all the modes' correlations, which is the trace of
/// inverse(C_0) C_r. Rows `lag` apart are partners.
Features trace_gradient(const Features& slices, int lag);

/// `slices` holds whole lattices.
void train(Network& network, const View& slices, const SliceShape& shape, const Settings& settings, Key origin);

}  // namespace infodim::modes
