// A weighted least-squares straight line, from running sums.
#pragma once

namespace infodim::scaling {

/// With no points, every result is NaN.
struct LineSums {
  double w = 0, wx = 0, wxx = 0, wy = 0, wxy = 0;

  void add(double x, double y, double error) {
    const double weight = 1 / (error * error);
    w += weight;
    wx += weight * x;
    wxx += weight * x * x;
    wy += weight * y;
    wxy += weight * x * y;
  }

  double determinant() const { return w * wxx - wx * wx; }
  double intercept() const { return (wxx * wy - wx * wxy) / determinant(); }
  double slope() const { return (w * wxy - wx * wy) / determinant(); }
  double intercept_variance() const { return wxx / determinant(); }
  double slope_variance() const { return w / determinant(); }
};

}  // namespace infodim::scaling
