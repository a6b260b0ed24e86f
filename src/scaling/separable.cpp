#include "scaling/separable.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace infodim::scaling {
namespace {

using Numbers = std::vector<double>;

/// The normal equations, from rows that are already divided by their errors and are mostly zeros.
struct Equations {
  Eigen::MatrixXd matrix;
  Eigen::VectorXd side;

  explicit Equations(size_t size) : matrix(Eigen::MatrixXd::Zero(size, size)), side(Eigen::VectorXd::Zero(size)) {}

  void add(std::span<const double> row, double target) {
    for (size_t a = 0; a < row.size(); ++a) {
      if (row[a] == 0) continue;
      side[a] += row[a] * target;
      for (size_t b = a; b < row.size(); ++b) matrix(b, a) += row[a] * row[b];
    }
  }

  void leave_out(size_t index) {
    matrix.row(index).setZero();
    matrix.col(index).setZero();
    side[index] = 0;
  }

  /// The entries from `first_damped` on are damped. One that no row touches comes out as 0.
  Eigen::MatrixXd solve(const Eigen::MatrixXd& sides, size_t first_damped = 0, double damping = 0) const {
    Eigen::MatrixXd damped = matrix;
    for (size_t i = 0; i < damped.rows(); ++i) damped(i, i) *= 1 + 1e-12 + (i < first_damped ? 0 : damping);
    return damped.ldlt().solve(sides);
  }
};

struct Solved {
  Numbers unknowns, coefficients;
  Numbers design, residuals;  ///< In units of the errors.
  double chi2 = 0;
};

Numbers design_at(const SeparableModel& model, const Numbers& unknowns) {
  Numbers design(model.data.size() * model.terms);
  model.fill(unknowns, design);
  for (size_t i = 0; i < model.data.size(); ++i) {
    const double weight = 1 / model.data[i].error;
    for (double& entry : std::span(design).subspan(i * model.terms, model.terms)) entry *= weight;
  }
  return design;
}

Numbers residuals_of(const SeparableModel& model, const Numbers& design, const Numbers& coefficients) {
  Numbers residuals(model.data.size());
  for (size_t i = 0; i < residuals.size(); ++i) {
    residuals[i] = model.data[i].value / model.data[i].error -
                   std::inner_product(coefficients.begin(), coefficients.end(), &design[i * model.terms], 0.0);
  }
  return residuals;
}

Solved solve_at(const SeparableModel& model, const Numbers& unknowns) {
  Solved solved{.unknowns = unknowns, .design = design_at(model, unknowns)};
  Equations equations(model.terms);
  for (size_t i = 0; i < model.data.size(); ++i) {
    equations.add({&solved.design[i * model.terms], model.terms}, model.data[i].value / model.data[i].error);
  }
  const Eigen::MatrixXd best = equations.solve(equations.side);
  solved.coefficients.assign(best.data(), best.data() + best.size());
  solved.residuals = residuals_of(model, solved.design, solved.coefficients);
  solved.chi2 = std::inner_product(solved.residuals.begin(), solved.residuals.end(), solved.residuals.begin(), 0.0);
  return solved;
}

/// For a step in the coefficients and then the unknowns. Those that are fixed, or press against a bound, stay.
Equations linearise(const SeparableModel& model, std::span<const Unknown> unknowns, const Solved& at) {
  const size_t size = model.terms + unknowns.size();
  Numbers rows(model.data.size() * size);
  for (size_t u = 0; u < unknowns.size(); ++u) {
    if (unknowns[u].low == unknowns[u].high) continue;
    const double step = 1e-6 * unknowns[u].scale;
    Numbers moved = at.unknowns;
    moved[u] += step;
    const Numbers residuals = residuals_of(model, design_at(model, moved), at.coefficients);
    for (size_t i = 0; i < residuals.size(); ++i)
      rows[i * size + model.terms + u] = (at.residuals[i] - residuals[i]) / step;
  }
  Equations equations(size);
  for (size_t i = 0; i < model.data.size(); ++i) {
    std::copy_n(&at.design[i * model.terms], model.terms, &rows[i * size]);
    equations.add({&rows[i * size], size}, at.residuals[i]);
  }
  for (size_t u = 0; u < unknowns.size(); ++u) {
    const bool rises = equations.side[model.terms + u] > 0;
    if (rises ? at.unknowns[u] >= unknowns[u].high : at.unknowns[u] <= unknowns[u].low)
      equations.leave_out(model.terms + u);
  }
  return equations;
}

}  // namespace

SeparableFit fit_separable(const SeparableModel& model, std::span<const Unknown> unknowns) {
  Numbers values;
  for (const Unknown& unknown : unknowns) values.push_back(std::clamp(unknown.start, unknown.low, unknown.high));
  Solved best = solve_at(model, values);
  Equations equations = linearise(model, unknowns, best);
  double damping = 0;
  for (int attempt = 0; attempt < 100; ++attempt) {
    const Eigen::MatrixXd step = equations.solve(equations.side, model.terms, damping);
    // Stops within 3% of a standard error.
    if (!(step.col(0).dot(equations.side) > 1e-3 * std::min(1.0, best.chi2 / model.data.size()))) break;
    for (size_t u = 0; u < unknowns.size(); ++u) {
      values[u] = std::clamp(best.unknowns[u] + step(model.terms + u), unknowns[u].low, unknowns[u].high);
    }
    if (Solved next = solve_at(model, values); next.chi2 < best.chi2) {
      best = std::move(next);
      equations = linearise(model, unknowns, best);
      damping /= 5;
    } else {
      damping = std::max(10 * damping, 1e-5);
    }
  }
  const size_t size = equations.side.size();
  const Eigen::MatrixXd covariance = equations.solve(Eigen::MatrixXd::Identity(size, size));
  SeparableFit fit{.chi2 = best.chi2};
  for (size_t i = 0; i < size; ++i) {
    const double error = std::sqrt(std::abs(covariance(i, i)));
    i < model.terms ? fit.coefficients.push_back({best.coefficients[i], error})
                    : fit.unknowns.push_back({best.unknowns[i - model.terms], error});
  }
  return fit;
}

}  // namespace infodim::scaling
