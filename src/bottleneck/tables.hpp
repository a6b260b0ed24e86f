// The joint tables of particular problems.
#pragma once

#include <span>

#include "bottleneck/joint.hpp"
#include "data/dataset.hpp"
#include "data/sources/worked_example.hpp"
#include "lattice/splits.hpp"

namespace infodim::bottleneck {

inline constexpr int largest_ising_table = 4;

/// Boltzmann weights, summed over any other sites. Bit i of a row's or a column's number is the spin at its i-th site.
RealMatrix ising_table(int L, double T, const ising::Halves& sites);

/// The target is normal given each row of `laws`: a mean, a standard deviation, and optionally the row's weight. It is
/// binned at the edges, which must rise, with a bin for each tail.
RealMatrix binned_normals(const RealMatrix& laws, std::span<const double> edges);

struct Classified {
  RealMatrix counts;   ///< [nearest mean][label]
  double information;  ///< An estimate of I(T; C): ln 16, less the mean entropy of the posterior.
};

Classified classify(const WorkedExample& example, const Dataset& samples);

}  // namespace infodim::bottleneck
