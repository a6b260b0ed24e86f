// The covariances of embedded slices, and their most correlated combinations: the generalised eigenvectors of the
// lagged covariance over the instantaneous one (Noé and Nüske, 2013).
#pragma once

#include "base/linear_algebra.hpp"

namespace infodim::modes {

/// A row for each slice.
using Features = RowMajor<double>;

/// Adds left times right to `sums`, on the tuned kernel.
void add_product(const Eigen::Ref<const Features>& left, const Features& right, Features& sums);

struct Eigenmodes {
  Eigen::RowVectorXd mean;
  Features vectors;              ///< [embedding][modes], each of unit variance. Constant directions give no mode.
  Eigen::VectorXd correlations;  ///< By falling size. Those of a mode that alternates from slice to slice are negative.

  /// The modes' values, [slices][modes].
  Features of(const Features& slices) const;
};

/// The lagged covariance is taken as the instantaneous one less half that of the steps from a slice to its partner.
/// The slices without a partner then add no noise to their small difference.
class Moments {
 public:
  explicit Moments(int size);

  /// Rows `lag` apart are partners.
  void add(const Features& slices, int lag);

  /// At most so many.
  Eigenmodes modes(int most) const;

 private:
  double slices_ = 0, steps_ = 0;
  Eigen::RowVectorXd sums_;
  Features squares_, step_squares_;
};

}  // namespace infodim::modes
