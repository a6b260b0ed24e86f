#include "scaling/drift.hpp"

#include <Eigen/Cholesky>
#include <cmath>

#include "scaling/correction.hpp"

namespace infodim::scaling {
namespace {

constexpr int terms = 4;  // The columns of the parameters come before them, and the residuals after.
using Terms = Eigen::Matrix<double, terms, 1>;
using TermPairs = Eigen::Matrix<double, terms, terms>;

/// What the points say of the terms' amplitudes, to first order, while the parameters and the spline follow those.
struct Evidence {
  TermPairs curvature;
  Terms downhill;
  Eigen::Matrix<double, 3, terms> response;  ///< Of the parameters.
  double least_chi2;
};

/// What the spline's coefficients cannot absorb of these values at the points, in units of their errors.
Eigen::VectorXd unexplained(const Eigen::VectorXd& values, std::vector<Point> points, const Spline& spline) {
  for (size_t i = 0; i < points.size(); ++i) points[i].value = values[i];
  const Spline fitted = fit_spline(points, spline.knots);
  return Eigen::VectorXd::NullaryExpr(
      values.size(), [&](Eigen::Index i) { return (values[i] - fitted(points[i].control)) / points[i].error; });
}

Evidence evidence_for(double omega, const Curves& curves, const MasterCurve& master, const Bounds& bounds) {
  const std::vector<Point> points = placed(curves, master);
  std::vector<double> places(points.size()), heights(points.size());
  for (size_t i = 0; i < points.size(); ++i) heights[i] = master.spline(places[i] = points[i].control);
  // An amplitude of 1 changes the curve by as much as it varies.
  const double width = standard_deviation(places), level = mean(heights), height = standard_deviation(heights);

  Eigen::MatrixXd columns(points.size(), 3 + terms + 1);
  for (Eigen::Index i = 0; const Curve& curve : curves) {
    // What all sizes share belongs to the curve, though the spline could not absorb quite all of it.
    const double log_size = std::log(curve.size / master.unit_size), fading = std::expm1(-omega * log_size);
    const double nu_value = master.parameters[nu];
    for (const Eigen::Index end = i + std::ssize(curve.points); i < end; ++i) {
      const Spline::Basis basis = master.spline.basis(places[i]);
      const double slope = master.spline.combine(basis.first, basis.slopes);
      columns.row(i) << -slope * std::expm1(log_size / nu_value), -slope * places[i] * log_size / (nu_value * nu_value),
          heights[i] * log_size, fading * height, fading * (heights[i] - level), fading * width * slope,
          fading * places[i] * slope, points[i].value;
    }
  }
  for (auto column : columns.colwise()) column = unexplained(column, points, master.spline);
  for (const Parameter p : all_parameters) {
    if (!bounds.is_free(p)) columns.col(p).setZero();
  }
  const Eigen::MatrixXd products = columns.transpose().lazyProduct(columns);
  const Eigen::MatrixXd response = products.topLeftCorner(3, 3).ldlt().solve(products.topRightCorner(3, terms + 1));
  const Eigen::MatrixXd left =
      products.bottomRightCorner(terms + 1, terms + 1) - products.bottomLeftCorner(terms + 1, 3).lazyProduct(response);
  Evidence evidence{left.topLeftCorner(terms, terms), left.col(terms).head(terms), response.leftCols(terms)};
  const TermPairs regular = evidence.curvature + TermPairs::Identity();
  evidence.least_chi2 = left(terms, terms) - evidence.downhill.dot(regular.ldlt().solve(evidence.downhill));
  return evidence;
}

}  // namespace

Parameters drift_of(const Curves& points, const MasterCurve& master, const Bounds& bounds) {
  const double freedom = 1.0 * count_points(points) - master.spline.coefficients.size() - bounds.free_count();
  std::vector<std::pair<double, Eigen::Array3d>> cases;  // Each one's log probability, and mean squared shifts.
  // Scatter that no correction explains is noise that the error bars lack.
  const double excess =
      std::max(evidence_for(1, points, master, bounds).least_chi2 / std::max(freedom - terms, 1.0), 1.0);
  for (int doubling = 0; least_omega * (1 << doubling) <= most_omega; ++doubling) {
    const Evidence evidence = evidence_for(least_omega * (1 << doubling), points, master, bounds);
    // Beforehand, a step counts as the root of its magnitude. With equal weights the error misses a slow drift, and in
    // proportion to the magnitude it is over three times the scatter where there is no drift at all.
    for (int step = 0; step <= 60; ++step) {
      const double magnitude = std::pow(10, -step / 10.0);
      const auto precision =
          TermPairs(evidence.curvature / excess + TermPairs::Identity() / (magnitude * magnitude)).ldlt();
      const Terms amplitudes = precision.solve(evidence.downhill / excess);
      const double log_likelihood =
          (amplitudes.dot(evidence.downhill) / excess - precision.vectorD().array().log().sum()) / 2 -
          terms * std::log(magnitude);
      const Eigen::Matrix3d spread = evidence.response * precision.solve(evidence.response.transpose());
      cases.emplace_back(log_likelihood + std::log(magnitude) / 2,
                         (evidence.response * amplitudes).array().square() + spread.diagonal().array());
    }
  }
  const double likeliest = std::ranges::max(cases, {}, [](const auto& one) { return one.first; }).first;
  Eigen::Array3d squares = Eigen::Array3d::Zero();
  double total = 0;
  for (const auto& [log_probability, own] : cases) {
    squares += std::exp(log_probability - likeliest) * own;
    total += std::exp(log_probability - likeliest);
  }
  const Eigen::Array3d shifts = (squares / total).sqrt();
  return {shifts[tc], shifts[nu], shifts[exponent]};
}

}  // namespace infodim::scaling
