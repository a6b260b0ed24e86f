// The exact log of p(x, y) / (p(x) p(y)) for one configuration, and its equilibrium mean, which is the information.
#pragma once

#include <Eigen/Core>

#include "base/random.hpp"
#include "lattice/ising/exact/pfaffian.hpp"
#include "lattice/models.hpp"
#include "lattice/sampling.hpp"

namespace infodim::ising {

struct Mean {
  double value = 0;
  double error = 0;  ///< The standard error, that of the fitted slopes included.
};

/// A mean, sharpened by quantities that vary with the values and whose own means are known to be zero: the
/// least-squares plane through independent rows, where all controls vanish.
/// `values` is [rows], with at least two,
/// and `controls` is [rows][any]. Few rows give their plain mean.
Mean controlled_mean(const Eigen::VectorXd& values, const Eigen::MatrixXd& controls);

struct Pointwise {
  double beta = 0;
  double ln_z = 0;        ///< Of the whole torus.
  std::vector<Bond> cut;  ///< The bonds between the views.
  Region x, y;

  /// For `rows`, rounding can spoil the value of a configuration far from equilibrium.
  double bits(const Spins& spins) const;
};

/// For the diagonal and rows splits, and T > 0.
Pointwise pointwise_information(int L, double T, Split split);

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
