// A quantity measured against a control parameter at several sizes, and how it is scaled and resampled.
#pragma once

#include <array>
#include <limits>
#include <span>
#include <vector>

#include "base/random.hpp"
#include "scaling/options.hpp"

namespace infodim::scaling {

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
inline constexpr const char* formula = "y = L^exponent * F(x), x = L^(1/nu) * (T/Tc - 1)";

struct Point {
  double control, value, error;
  bool operator==(const Point&) const = default;
};

struct Curve {
  double size = 0;
  std::vector<Point> points;                ///< By rising control, no two at the same.
  std::vector<std::vector<double>> trials;  ///< The values that each point is the mean of; empty if unknown.
  bool operator==(const Curve&) const = default;
};

/// By rising size, none empty.
using Curves = std::vector<Curve>;

/// Indexed by Parameter.
using Parameters = std::array<double, 3>;

/// Leaves values as they are, and only shifts the control.
inline constexpr Parameters no_scaling = {1, std::numeric_limits<double>::infinity(), 0};

struct Measured {
  double value = undefined, error = undefined;
};

size_t count_points(const Curves& curves);

/// The curves with x for the control and y / L^exponent for the value, without trials.
Curves scaled(const Curves& curves, const Parameters& parameters);

/// The points whose x lies in the window, unscaled.
Curves inside(const Curves& curves, const Parameters& parameters, Window window);

Curves from_size(Curves curves, double min_size);

/// Bootstrap replicas behind every statistical error, which is thus itself known to 5%.
inline constexpr int replica_count = 400;

/// A bootstrap replica: each point's trials are drawn with replacement; with fewer than two, from its error bar.
Curve resample(const Curve& curve, Random& random);

/// The same stream in every run, so that an analysis repeats exactly.
Random bootstrap_stream();

double mean(std::span<const double> values);
/// Of a sample, so undefined for fewer than two values.
double covariance(std::span<const double> a, std::span<const double> b);
double standard_deviation(std::span<const double> values);
/// Half the central 68% of the replicas: one standard deviation, whatever a few runaway fits do.
double bootstrap_error(std::vector<double> replicas);
/// Interpolates between the values, which must be sorted.
double quantile(std::span<const double> sorted, double fraction);

}  // namespace infodim::scaling
