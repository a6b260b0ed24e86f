// Joint tables of a source T and a target C, and their reduction to a statistic Z of the source. All is in nats.
#pragma once

#include <span>
#include <vector>

#include "base/linear_algebra.hpp"
#include "data/dataset.hpp"
#include "data/sources/worked_example.hpp"
#include "lattice/settings.hpp"

namespace infodim::bottleneck {

/// [source][target]
using RealMatrix = RowMajor<double>;

inline constexpr double default_merge_tolerance = 1e-12;
inline constexpr size_t most_cells = size_t{1} << 27;

/// Each row's class, numbered from 0 by first appearance; -1 for an empty row.
using Statistic = std::vector<int>;

/// A row joins the first class whose first member's conditional lies within this total variation of its own.
Statistic minimal_statistic(const RealMatrix& weights, double tolerance = default_merge_tolerance);

/// Rows with equal labels share a class.
Statistic statistic_from(const RealMatrix& weights, const std::vector<double>& labels);

/// Every row is a class.
Statistic no_statistic(const RealMatrix& weights);

struct Reduction {
  RealMatrix joint;        ///< p(z, c), without empty rows or columns.
  double information = 0;  ///< I(T; C)
  double delta = 0;        ///< I(T; C) - I(Z; C)
  double epsilon = 0;      ///< The mean total variation between a row's conditional and its class's.
  double bound = 0;        ///< The most that the curve of Z can lie below that of T.
};

/// The weights must be finite, not negative, and not all zero.
Reduction reduce(const RealMatrix& weights, const Statistic& statistic);

/// Of a table that sums to 1.
double mutual_information(const RealMatrix& joint);
double source_entropy(const RealMatrix& joint);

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
