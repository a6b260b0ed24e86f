// What orders in periodic snapshots, how strongly and how far, from the samples alone.
//
// The learnt operator's structure factor S(k) is measured at none, one and two periods along each axis. Fitting
// A / (k^2 + 1 / xi^2) + C to those gives the correlation length xi. The constant C holds all noise that is local, so
// neither xi nor the order's square feels any.
#pragma once

#include "base/device.hpp"
#include "data/slices.hpp"

namespace infodim::modes {

/// Throws BadSetting if these snapshots are too few or too small to be measured at all.
void check_snapshots(const SliceShape& shape);

/// The columns of order_results() and order_series(), with delta_1, its error and delta_caution. It learns on an eighth
/// of the snapshots, with `hidden` random features, and measures on the others.
Record measure_order(const Slices& slices, int hidden, const Device& device);

const std::vector<Quantity>& order_results();
const std::vector<Quantity>& order_series();
/// The most that each of those series holds.
std::map<std::string, int> order_series_lengths(const SliceShape& shape);

}  // namespace infodim::modes
