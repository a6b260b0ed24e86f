#include "scaling/spline.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace infodim::scaling {
namespace {

/// The normal equations of a spline, with any number of right-hand sides.
struct NormalEquations {
  Eigen::MatrixXd matrix, sides;

  NormalEquations(size_t terms, size_t side_count)
      : matrix(Eigen::MatrixXd::Zero(terms, terms)), sides(Eigen::MatrixXd::Zero(terms, side_count)) {}

  /// The targets are already divided by the error.
  void add(const Spline::Basis& basis, double error, std::span<const double> targets) {
    const double inverse = 1 / error;
    for (size_t a = 0; a < 4; ++a) {
      const double entry = basis.values[a] * inverse;
      for (size_t b = 0; b <= a; ++b) matrix(basis.first + a, basis.first + b) += entry * basis.values[b] * inverse;
      for (size_t side = 0; side < targets.size(); ++side) sides(basis.first + a, side) += entry * targets[side];
    }
  }

  /// A term that no point touches gets the coefficient 0.
  Eigen::MatrixXd solve() const { return matrix.ldlt().solve(sides); }
};

}  // namespace

Spline::Basis Spline::basis(double x) const {
  const size_t span = std::upper_bound(knots.begin() + 4, knots.end() - 4, x) - knots.begin() - 1;
  Basis result{span - 3, {1}, {}};
  // The Cox-de Boor recursion, whose last step also holds the derivatives.
  for (size_t degree = 1; degree <= 3; ++degree) {
    double carried = 0, previous = 0;
    for (size_t r = 0; r < degree; ++r) {
      const double low = knots[span + 1 + r - degree], high = knots[span + 1 + r];
      const double share = result.values[r] / (high - low);
      result.values[r] = carried + (high - x) * share;
      result.slopes[r] = 3 * (previous - share);
      carried = (x - low) * share;
      previous = share;
    }
    result.values[degree] = carried;
    result.slopes[degree] = 3 * previous;
  }
  return result;
}

double Spline::combine(size_t first, const std::array<double, 4>& weights) const {
  double sum = 0;
  for (size_t a = 0; a < 4; ++a) sum += coefficients[first + a] * weights[a];
  return sum;
}

double Spline::operator()(double x) const {
  const Basis at = basis(x);
  return combine(at.first, at.values);
}

std::vector<double> quantile_knots(std::span<const Point> points, size_t terms) {
  std::vector<double> controls;
  for (const Point& point : points) controls.push_back(point.control);
  std::ranges::sort(controls);
  std::vector<double> knots(4, controls.front());
  for (size_t i = 1; i + 3 < terms; ++i) {
    const double knot = quantile(controls, static_cast<double>(i) / static_cast<double>(terms - 3));
    if (knot > knots.back() && knot < controls.back()) knots.push_back(knot);
  }
  knots.insert(knots.end(), 4, controls.back());
  return knots;
}

Spline fit_spline(std::span<const Point> points, std::vector<double> knots) {
  Spline spline{std::move(knots), {}, 0};
  NormalEquations equations(spline.knots.size() - 4, 1);
  std::vector<Spline::Basis> bases;
  bases.reserve(points.size());
  for (const Point& point : points) {
    bases.push_back(spline.basis(point.control));
    equations.add(bases.back(), point.error, std::array{point.value / point.error});
  }
  const Eigen::MatrixXd solution = equations.solve();
  spline.coefficients.assign(solution.data(), solution.data() + solution.size());
  for (size_t i = 0; i < points.size(); ++i) {
    spline.chi2 += std::pow((points[i].value - spline.combine(bases[i].first, bases[i].values)) / points[i].error, 2);
  }
  return spline;
}

Spline choose_spline(std::span<const Point> points, size_t most_terms) {
  const auto score = [&](const Spline& spline) {
    // Charging 1.4 for each term curbs the criterion's known leaning to too many.
    return spline.chi2 / std::pow(points.size() - 1.4 * spline.coefficients.size(), 2);
  };
  Spline best = fit_spline(points, quantile_knots(points, 4));
  for (size_t terms = 5; terms <= most_terms; terms += 1 + terms / 8) {
    Spline next = fit_spline(points, quantile_knots(points, terms));
    if (score(next) < score(best)) best = std::move(next);
  }
  return best;
}

std::array<double, 9> profiled_curvature(const Spline& spline, std::span<const Sensitivity> rows) {
  NormalEquations equations(spline.coefficients.size(), 3);
  std::array<double, 9> curvature{};
  for (const Sensitivity& row : rows) {
    equations.add(row.basis, row.error, row.derivatives);
    for (size_t k = 0; k < 9; ++k) curvature[k] += row.derivatives[k / 3] * row.derivatives[k % 3];
  }
  const Eigen::MatrixXd absorbed = equations.solve();
  for (size_t k = 0; k < 9; ++k) curvature[k] -= equations.sides.col(k / 3).dot(absorbed.col(k % 3));
  return curvature;
}

}  // namespace infodim::scaling
