// The joint tables of particular problems.
#pragma once

#include <span>

#include "bottleneck/joint.hpp"
#include "data/dataset.hpp"
#include "data/sources/worked_example.hpp"
#include "lattice/settings.hpp"

namespace infodim::bottleneck {

inline constexpr double most_lattice_entries = 0x1p18;

/// The lattice::joint_weights() of its two views.
RealMatrix lattice_table(const lattice::Settings& settings);

/// The target is normal given each row of `laws`: a mean, a standard deviation, and optionally the row's weight. It is
/// binned at the edges, which must rise, with a bin for each tail.
RealMatrix binned_normals(const RealMatrix& laws, std::span<const double> edges);

struct Classified {
  RealMatrix counts;   ///< [nearest mean][label]
  double information;  ///< An estimate of I(T; C): ln 16, less the mean entropy of the posterior.
};

Classified classify(const WorkedExample& example, const Dataset& samples);

}  // namespace infodim::bottleneck
