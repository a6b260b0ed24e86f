#include "scaling/master.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace infodim::scaling {
namespace {

MasterCurve refitted(const Curves& curves, MasterCurve master, const Parameters& parameters) {
  master.parameters = parameters;
  master.spline = fit_spline(placed(curves, master), master.spline.knots);
  return master;
}

/// The Gauss-Newton equations for a step in (tc, log nu, exponent), with the spline following at its own optimum.
struct StepEquations {
  Eigen::Matrix3d curvature;
  Eigen::Vector3d downhill = Eigen::Vector3d::Zero();
};

StepEquations linearise(const Curves& curves, const MasterCurve& master, const Bounds& bounds) {
  const std::vector<Point> points = placed(curves, master);
  const Parameters& at = master.parameters;
  StepEquations equations;
  std::vector<Sensitivity> rows;
  rows.reserve(points.size());
  for (const Curve& curve : curves) {
    const double log_size = std::log(curve.size / master.unit_size), stretch = std::exp(log_size / at[nu]);
    for (const Point& point : std::span(points).subspan(rows.size(), curve.points.size())) {
      const Spline::Basis basis = master.spline.basis(point.control);
      const double value = master.spline.combine(basis.first, basis.values) / point.error;
      const double slope = master.spline.combine(basis.first, basis.slopes) / point.error;
      rows.push_back(
          {basis, point.error, {-slope * stretch, -slope * point.control * log_size / at[nu], value * log_size}});
      equations.downhill += Eigen::Vector3d(rows.back().derivatives.data()) * (point.value / point.error - value);
    }
  }
  equations.curvature = Eigen::Matrix3d(profiled_curvature(master.spline, rows).data());

  for (const Parameter p : all_parameters) {
    const bool held = equations.downhill[p] > 0 ? at[p] >= bounds.high[p] : at[p] <= bounds.low[p];
    if (!held && equations.curvature(p, p) > 0) continue;
    equations.curvature.row(p).setZero();
    equations.curvature.col(p).setZero();
    equations.curvature(p, p) = 1;
    equations.downhill[p] = 0;
  }
  return equations;
}

}  // namespace

Parameters Bounds::clamp(Parameters parameters) const {
  for (const Parameter p : all_parameters) parameters[p] = std::clamp(parameters[p], low[p], high[p]);
  return parameters;
}

double MasterCurve::operator()(double x) const {
  return spline(x * std::abs(parameters[tc]) * std::pow(unit_size, -1 / parameters[nu])) *
         std::pow(unit_size, -parameters[exponent]);
}

std::vector<Point> placed(const Curves& curves, const MasterCurve& master) {
  std::vector<Point> points;
  points.reserve(count_points(curves));
  for (const Curve& curve : curves) {
    const double stretch = std::pow(curve.size / master.unit_size, 1 / master.parameters[nu]);
    const double factor = std::pow(curve.size / master.unit_size, -master.parameters[exponent]);
    double floor = 0;  // A value near zero is no more exact than the rest.
    for (const Point& point : curve.points) floor = std::max(floor, std::abs(point.value) / 10);
    for (const Point& point : curve.points) {
      const double misfit = master.discrepancy * std::max(std::abs(point.value), floor);
      points.push_back({stretch * (point.control - master.parameters[tc]), factor * point.value,
                        factor * std::sqrt(point.error * point.error + misfit * misfit)});
    }
  }
  return points;
}

MasterCurve master_at(const Curves& points, const Parameters& parameters) {
  MasterCurve master{parameters, std::sqrt(points.front().size * points.back().size)};
  // With more terms than one size has points, the spline could weave between the sizes instead of uniting them.
  size_t most_in_a_size = 0;
  for (const Curve& curve : points) most_in_a_size = std::max(most_in_a_size, curve.points.size());
  const size_t most_terms = std::min({most_in_a_size, count_points(points) / 3, 40UL});
  const std::vector<Point> unweighted = placed(points, master);
  // A spline that is too stiff biases the parameters, while a few spare terms cost them almost nothing.
  const size_t terms = std::min(choose_spline(unweighted, most_terms).coefficients.size() * 3 / 2, most_terms);
  master.spline = fit_spline(unweighted, quantile_knots(unweighted, terms));

  const double tolerated_chi2 = 2 * static_cast<double>(unweighted.size() - master.spline.coefficients.size());
  while (master.spline.chi2 > tolerated_chi2 && master.discrepancy < 1) {
    master.discrepancy = std::max(1e-5, 1.25 * master.discrepancy);
    master.spline = fit_spline(placed(points, master), master.spline.knots);
  }
  return master;
}

Parameters formal_variances(const Curves& points, const MasterCurve& master, const Bounds& bounds) {
  const Eigen::Matrix3d inverse = linearise(points, master, bounds).curvature.ldlt().solve(Eigen::Matrix3d::Identity());
  return {inverse(tc, tc), inverse(nu, nu), inverse(exponent, exponent)};
}

MasterCurve minimise(const Curves& points, MasterCurve start, const Bounds& bounds) {
  const Parameters first = start.parameters;
  MasterCurve best = refitted(points, std::move(start), first);
  StepEquations equations = linearise(points, best, bounds);
  double damping = 1e-4;  // Levenberg-Marquardt.
  for (int attempt = 0; attempt < 200; ++attempt) {
    Eigen::Matrix3d damped = equations.curvature;
    damped.diagonal() *= 1 + damping;
    const Eigen::Vector3d step = damped.ldlt().solve(equations.downhill);
    // Stops within 3% of a standard error, as the residuals measure it.
    if (!(step.dot(equations.downhill) > 1e-3 * best.spline.chi2 / count_points(points))) break;

    const Parameters& at = best.parameters;
    MasterCurve next = refitted(
        points, best, bounds.clamp({at[tc] + step[tc], at[nu] * std::exp(step[nu]), at[exponent] + step[exponent]}));
    if (next.spline.chi2 < best.spline.chi2) {
      best = std::move(next);
      equations = linearise(points, best, bounds);
      damping /= 5;
    } else {
      damping = std::max(10 * damping, 1e-2);
    }
  }
  return best;
}

}  // namespace infodim::scaling
