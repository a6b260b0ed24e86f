// The thermodynamic observables that every simulated lattice stores.
#pragma once

#include <vector>

#include "base/value.hpp"
#include "lattice/sampling.hpp"

namespace infodim::lattice {

const std::vector<Quantity>& observable_columns();

/// A value for each of those columns. Needs the samples' totals, not their spins.
Values observables(const Samples& samples, const Settings& settings);

}  // namespace infodim::lattice
