// The maximum of each size's curve, and how its height and position change with the size.
#pragma once

#include <optional>

#include "scaling/curves.hpp"

namespace infodim::scaling {

struct Peak {
  double size;
  Measured height, position;       ///< Their errors cover the noise, and the interpolation between the points.
  double interpolation_error = 0;  ///< The grid's part of the position's.
};

/// intercept + slope * u. Errors are widened where chi-squared exceeds its degrees of freedom.
struct Trend {
  Measured intercept, slope;
  double chi2;
  size_t freedom;
};

/// Which law describes the peaks' height better. It is unknown without trends.
enum class Growth { unknown, undecided, logarithmic, linear };

struct Peaks {
  std::vector<Peak> peaks;  ///< Without the sizes whose curves do not clearly fall on both sides of their maximum.
  std::optional<Trend> height_in_log_size, height_in_size, position;  ///< Each needs three peaks.
  Growth growth = Growth::unknown;
  double nu = 1;               ///< The position's trend is against L^(-1/nu), so its intercept estimates Tc.
  double ceiling = undefined;  ///< What the estimator cannot pass.
};

/// A polynomial through the points near the top. Empty if the top is at an end.
std::optional<Peak> find_peak(const Curve& curve);

Peaks find_peaks(const Curves& curves, double nu_value, double ceiling = undefined);

}  // namespace infodim::scaling
