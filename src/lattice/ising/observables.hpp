// The thermodynamic observables that every Ising task stores.
#pragma once

#include <vector>

#include "base/value.hpp"
#include "lattice/ising/sampling.hpp"

namespace infodim::ising {

const std::vector<Quantity>& observable_columns();

/// A value for each of those columns. Needs the samples' totals, not their spins.
Values observables(const Samples& samples, double T);

}  // namespace infodim::ising
