#include "scaling/correction.hpp"

#include <algorithm>
#include <cmath>

#include "scaling/separable.hpp"

namespace infodim::scaling {
namespace {

/// What the spline's argument is measured in, for G.
double reach_of(const Spline& spline) { return std::max(-spline.knots.front(), spline.knots.back()); }

// The unknowns that follow the three parameters.
constexpr size_t omega = 3, scale = 4, shift = 5;

}  // namespace

MasterCurve minimise_corrected(const Curves& points, const MasterCurve& start, const Bounds& bounds) {
  if (!start.correction) return minimise(points, start, bounds);
  const Correction& first = *start.correction;
  const size_t spline_terms = start.spline.knots.size() - 4;
  const double reach = reach_of(start.spline);

  SeparableModel model{.terms = spline_terms + first.form.powers};
  const std::vector<Point> weighted = placed(points, start);
  for (const Curve& curve : points) {
    const double factor = std::pow(curve.size / start.unit_size, start.parameters[exponent]);
    for (const Point& point : curve.points)
      model.data.push_back({point.value, factor * weighted[model.data.size()].error});
  }
  model.fill = [&](std::span<const double> at, std::span<double> design) {
    double* row = design.data();
    for (const Curve& curve : points) {
      const double size = curve.size / start.unit_size;
      const double stretch = std::pow(size, 1 / at[nu]), factor = std::pow(size, at[exponent]);
      const double fading = factor * std::pow(size, -at[omega]);
      for (const Point& point : curve.points) {
        const double z = stretch * (point.control - at[tc]);
        const Spline::Basis basis = start.spline.basis(z);
        for (size_t a = 0; a < 4; ++a) {
          row[basis.first + a] =
              (factor + fading * at[scale]) * basis.values[a] + fading * at[shift] * reach * basis.slopes[a];
        }
        for (size_t k = spline_terms; k < model.terms; ++k)
          row[k] = k == spline_terms ? fading : row[k - 1] * z / reach;
        row += model.terms;
      }
    }
  };
  const auto parameter = [&](Parameter p, double step) {
    return Unknown{start.parameters[p], bounds.low[p], bounds.high[p], step};
  };
  const auto amplitude = [](bool is_free, double value) {
    return is_free ? Unknown{value, -1e3, 1e3} : Unknown::fixed_at(0);
  };
  const SeparableFit fit = fit_separable(
      model,
      std::array{parameter(tc, reach), parameter(nu, 1), parameter(exponent, 1),
                 first.omega_is_free ? Unknown{first.omega, least_omega, most_omega} : Unknown::fixed_at(first.omega),
                 amplitude(first.form.scales, first.scale), amplitude(first.form.shifts, first.shift)});

  MasterCurve best = start;
  for (const Parameter p : all_parameters) best.parameters[p] = fit.unknowns[p].value;
  best.spline.chi2 = fit.chi2;
  best.spline.coefficients.clear();
  Correction& found = best.correction.emplace(first.form, fit.unknowns[omega].value, first.omega_is_free,
                                              fit.unknowns[scale].value, fit.unknowns[shift].value);
  for (size_t k = 0; k < model.terms; ++k) {
    (k < spline_terms ? best.spline.coefficients : found.polynomial).push_back(fit.coefficients[k].value);
  }
  return best;
}

Curves without_correction(Curves curves, const MasterCurve& master) {
  if (!master.correction || master.spline.knots.empty()) return curves;
  const Correction& correction = *master.correction;
  const Spline& spline = master.spline;
  const double reach = reach_of(spline), margin = (spline.knots.back() - spline.knots.front()) / 10;
  for (Curve& curve : curves) {
    const double size = curve.size / master.unit_size, stretch = std::pow(size, 1 / master.parameters[nu]);
    const double fading = std::pow(size, master.parameters[exponent] - correction.omega);
    curve.trials.clear();
    for (Point& point : curve.points) {
      // Far outside the window, G is unknown.
      const double z = std::clamp(stretch * (point.control - master.parameters[tc]), spline.knots.front() - margin,
                                  spline.knots.back() + margin);
      const Spline::Basis basis = spline.basis(z);
      double g = correction.scale * spline.combine(basis.first, basis.values) +
                 correction.shift * reach * spline.combine(basis.first, basis.slopes);
      for (size_t k = 0; k < correction.polynomial.size(); ++k) g += correction.polynomial[k] * std::pow(z / reach, k);
      point.value -= fading * g;
    }
  }
  return curves;
}

}  // namespace infodim::scaling
