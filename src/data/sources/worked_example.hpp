// The bottleneck's worked example: a label picks one of 16 means, which is seen through white noise.
#pragma once

#include "base/linear_algebra.hpp"
#include "data/source.hpp"

namespace infodim {

struct WorkedExample {
  int latent = 2, N = 200'000;
  double sigma = 0.1;

  static constexpr int labels = 16;
  static const Declarations<WorkedExample>& declared();

  /// [labels][latent]. Throws BadSetting unless `latent` is 2, 5 or 10.
  Eigen::Map<const RowMajor<double>> means() const;
};

/// X is the noisy point, and Y the label.
Source worked_example_source();

}  // namespace infodim
