#include "scaling/least_squares.hpp"

#include <Eigen/Cholesky>

namespace infodim::scaling {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The model's terms at some values of the unknowns, in units of the errors.
struct Design {
  std::vector<Term> terms;
  size_t rows, width;

  Design(const Model& model, std::span<const double> unknowns) : rows(model.points.size()) {
    model.design(unknowns, terms);
    width = terms.size() / std::max(rows, 1UL);
    for (size_t i = 0; i < rows; ++i) {
      for (Term& term : std::span(terms).subspan(i * width, width)) term.factor /= model.points[i].error;
    }
  }

  std::span<const Term> row(size_t i) const { return std::span(terms).subspan(i * width, width); }

  VectorXd times(const VectorXd& coefficients) const {
    VectorXd predictions = VectorXd::Zero(rows);
    for (size_t i = 0; i < rows; ++i) {
      for (const Term& term : row(i)) predictions[i] += term.factor * coefficients[term.coefficient];
    }
    return predictions;
  }
};

constexpr double least_damping = 1e-12;  // It keeps a singular matrix solvable.

/// The linear part of the fit, at some values of the unknowns.
struct Linear {
  std::vector<double> unknowns;
  Design design;
  Eigen::LDLT<MatrixXd> normal;
  VectorXd coefficients, residuals;

  Linear(const Model& model, const std::vector<double>& at) : unknowns(at), design(model, at), residuals(design.rows) {
    MatrixXd products = MatrixXd::Zero(model.coefficients, model.coefficients);
    for (size_t i = 0; i < design.rows; ++i) {
      residuals[i] = model.points[i].value / model.points[i].error;
      for (const Term& a : design.row(i)) {
        for (const Term& b : design.row(i)) products(b.coefficient, a.coefficient) += a.factor * b.factor;
      }
    }
    products.diagonal() *= 1 + least_damping;
    normal = products.ldlt();
    coefficients = absorb(residuals);
  }

  /// Returns the coefficients that best give these values, of which it leaves the rest.
  VectorXd absorb(VectorXd& values) const {
    VectorXd overlaps = VectorXd::Zero(normal.rows());
    for (size_t i = 0; i < design.rows; ++i) {
      for (const Term& term : design.row(i)) overlaps[term.coefficient] += term.factor * values[i];
    }
    VectorXd best = normal.solve(overlaps);
    values -= design.times(best);
    return best;
  }

  double chi2() const { return residuals.squaredNorm(); }
};

/// Gauss and Newton's equations for a step in the unknowns. Those that are fixed, or press against a bound, stay.
struct StepEquations {
  MatrixXd curvature, absorbed;  ///< The latter is how the coefficients make up for each unknown.
  VectorXd downhill, stiffness;  ///< The latter is each curvature while the coefficients stay.

  StepEquations(const Model& model, std::span<const Unknown> unknowns, const Linear& at)
      : absorbed(MatrixXd::Zero(model.coefficients, unknowns.size())), stiffness(VectorXd::Zero(unknowns.size())) {
    const VectorXd predictions = at.design.times(at.coefficients);
    MatrixXd slopes = MatrixXd::Zero(at.design.rows, unknowns.size());
    for (size_t u = 0; u < unknowns.size(); ++u) {
      if (!unknowns[u].is_free()) continue;
      const double step = 1e-6 * unknowns[u].scale;
      std::vector<double> moved = at.unknowns;
      moved[u] += step;
      VectorXd slope = (Design(model, moved).times(at.coefficients) - predictions) / step;
      const bool rises = slope.dot(at.residuals) > 0;
      if (rises ? at.unknowns[u] >= unknowns[u].high : at.unknowns[u] <= unknowns[u].low) continue;
      stiffness[u] = slope.squaredNorm();
      absorbed.col(u) = at.absorb(slope);
      slopes.col(u) = slope;
    }
    curvature = slopes.transpose().lazyProduct(slopes);
    downhill = slopes.transpose().lazyProduct(at.residuals);
  }

  Eigen::LDLT<MatrixXd> damped(double damping) const {
    MatrixXd matrix = curvature;
    matrix.diagonal() += (least_damping + damping) * stiffness;
    return matrix.ldlt();
  }
};

Solution with_errors(const Linear& best, const StepEquations& equations, double freedom) {
  const auto inverse = [](const Eigen::LDLT<MatrixXd>& matrix) -> MatrixXd {
    return matrix.solve(MatrixXd::Identity(matrix.rows(), matrix.rows()));
  };
  const MatrixXd covariance = inverse(equations.damped(0)), own = inverse(best.normal);
  const MatrixXd passed_on = equations.absorbed.lazyProduct(covariance);
  Solution solution{.chi2 = best.chi2(), .freedom = freedom};
  for (Eigen::Index u = 0; u < covariance.rows(); ++u)
    solution.unknowns.push_back({best.unknowns[u], std::sqrt(std::abs(covariance(u, u)))});
  for (Eigen::Index k = 0; k < own.rows(); ++k) {
    const double variance = own(k, k) + passed_on.row(k).dot(equations.absorbed.row(k));
    solution.coefficients.push_back({best.coefficients[k], std::sqrt(std::abs(variance))});
  }
  return solution;
}

}  // namespace

Solution least_squares(const Model& model, std::span<const Unknown> unknowns) {
  std::vector<double> values;
  for (const Unknown& unknown : unknowns) values.push_back(std::clamp(unknown.start, unknown.low, unknown.high));
  Linear best(model, values);
  StepEquations equations(model, unknowns, best);
  const auto count = static_cast<double>(model.points.size());
  double damping = 0;
  for (int attempt = 0; attempt < 100; ++attempt) {
    const VectorXd step = equations.damped(damping).solve(equations.downhill);
    // Stops within 3% of a standard error, or of what the residuals make it if that is less.
    if (!(step.dot(equations.downhill) > 1e-3 * std::clamp(best.chi2() / count, 1e-9, 1.0))) break;
    for (size_t u = 0; u < unknowns.size(); ++u)
      values[u] = std::clamp(best.unknowns[u] + step[u], unknowns[u].low, unknowns[u].high);
    if (Linear next(model, values); next.chi2() < best.chi2()) {
      best = std::move(next);
      equations = StepEquations(model, unknowns, best);
      damping /= 5;
    } else {
      damping = std::max(10 * damping, 1e-5);
    }
  }
  return with_errors(best, equations, count - model.coefficients - std::ranges::count_if(unknowns, &Unknown::is_free));
}

Solution fit_polynomial(std::span<const Point> points, size_t coefficients) {
  const auto design = [&](std::span<const double> /*unknowns*/, std::vector<Term>& terms) {
    for (const Point& point : points) {
      for (size_t k = 0; k < coefficients; ++k) terms.push_back({k, k == 0 ? 1 : terms.back().factor * point.control});
    }
  };
  return least_squares({points, coefficients, design});
}

}  // namespace infodim::scaling
