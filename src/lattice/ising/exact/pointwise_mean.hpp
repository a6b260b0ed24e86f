// The mean of the pointwise information over equilibrium samples.
#pragma once

#include "base/random.hpp"
#include "lattice/ising/exact/control_variates.hpp"
#include "lattice/ising/exact/pointwise.hpp"
#include "lattice/sampling.hpp"

namespace infodim::ising {

class PointwiseMean {
 public:
  /// The error comes from the means of this many runs of consecutive samples, so samples need not be independent.
  static constexpr int most_batches = 100;

  /// For the diagonal and rows splits, and T > 0.
  PointwiseMean(const Settings& settings, double seed);

  /// Takes the first `count` spin configurations as the next of the N samples.
  void add(const lattice::Samples& samples, int count);

  Mean bits() const;

  /// The rough cost of a sample, on one core.
  static double seconds_per_sample(const Settings& settings);

 private:
  Settings settings_;
  Pointwise pointwise_;
  Random random_;
  int shifts_;
  size_t added_ = 0;
  Eigen::ArrayXXd sums_;  ///< [batches][evaluations, bits, broken bonds of the cut, of X's ports, of Y's ports].
};

}  // namespace infodim::ising
