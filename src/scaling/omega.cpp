#include "scaling/omega.hpp"

#include <algorithm>
#include <cmath>

#include "scaling/correction.hpp"

namespace infodim::scaling {
namespace {

constexpr size_t most_powers = 4;

double chi2_of(const MasterCurve& master) { return master.spline.chi2; }

/// What counts as 1 in chi-squared.
double unit_of(const Curves& points, const MasterCurve& master) {
  const double freedom =
      1.0 * count_points(points) - master.spline.coefficients.size() - master.correction->form.terms() - 3;
  return std::max(1.0, chi2_of(master) / std::max(freedom, 1.0));
}

MasterCurve held_at(const Curves& points, MasterCurve start, const Bounds& bounds, double omega) {
  start.correction->omega = omega;
  start.correction->omega_is_free = false;
  return minimise_corrected(points, start, bounds);
}

/// Walks both ways from the start's omega, since a fit that begins at a distant one may run away.
std::vector<MasterCurve> profile(const Curves& points, const MasterCurve& start, const Bounds& bounds, int steps) {
  const double factor = std::pow(most_omega / least_omega, 1.0 / steps);
  const int nearest = std::lround(std::log(start.correction->omega / least_omega) / std::log(factor));
  std::vector<MasterCurve> fits;
  for (const int way : {1, -1}) {
    MasterCurve latest = start;
    for (int step = way > 0 ? nearest : nearest - 1; step >= 0 && step <= steps; step += way) {
      latest = fits.emplace_back(held_at(points, latest, bounds, least_omega * std::pow(factor, step)));
    }
  }
  return fits;
}

MasterCurve freed(const Curves& points, MasterCurve start, const Bounds& bounds) {
  start.correction->omega_is_free = true;
  return minimise_corrected(points, start, bounds);
}

/// The best fit with each form of G, on one set of points and knots.
std::vector<MasterCurve> fit_forms(const Fit& rich, const Bounds& bounds, std::optional<double> fixed_omega) {
  const size_t spare =
      count_points(rich.points) - std::min(count_points(rich.points), rich.master.spline.coefficients.size() + 5);
  std::vector<MasterCurve> fits;
  for (size_t i = 1; i < 4 * (most_powers + 1); ++i) {
    MasterCurve start = rich.master;
    start.correction = Correction{{(i & 1) != 0, (i & 2) != 0, i / 4}};
    if (start.correction->form.terms() > std::max(spare / 2, 1UL)) continue;
    fits.push_back(fixed_omega ? held_at(rich.points, start, bounds, *fixed_omega)
                               : freed(rich.points,
                                       std::ranges::min(profile(rich.points, start, bounds, 4), {}, chi2_of), bounds));
  }
  return fits;
}

}  // namespace

std::optional<CorrectedFit> fit_with_correction(const Curves& curves, const Fit& plain, const Bounds& bounds,
                                                Window window, std::optional<double> fixed_omega) {
  // A generous form first, so that the knots and weights are not those of a misfit.
  MasterCurve start{.parameters = plain.master.parameters,
                    .correction = Correction{{true, true, 2}, fixed_omega.value_or(1)}};
  const std::optional<Fit> rich = fit_from(curves, start, bounds, window);
  if (!rich) return {};

  // A term must be worth two standard errors. The forms that Akaike's milder charge would prefer are rivals.
  std::vector<MasterCurve> forms = fit_forms(*rich, bounds, fixed_omega);
  const double form_unit = unit_of(rich->points, std::ranges::min(forms, {}, chi2_of));
  const auto score = [&](double charge) {
    return [=](const MasterCurve& master) {
      return chi2_of(master) / form_unit + charge * master.correction->form.terms();
    };
  };
  start = std::ranges::min(forms, {}, score(4));
  std::erase_if(forms, [&](const MasterCurve& other) { return score(2)(other) > score(2)(start); });
  std::optional<Fit> fit = fit_from(curves, start, bounds, window);
  if (!fit) return {};
  CorrectedFit result{.fit = *fit, .rivals = forms};
  if (fixed_omega) {
    result.allowed_omegas = {*fixed_omega, *fixed_omega};
    return result;
  }

  std::vector<MasterCurve> allowed = profile(fit->points, fit->master, bounds, 32);
  allowed.push_back(freed(fit->points, std::ranges::min(allowed, {}, chi2_of), bounds));
  start = allowed.back();
  std::erase_if(allowed, [&](const MasterCurve& other) {
    return chi2_of(other) > chi2_of(start) + 4 * unit_of(fit->points, start);
  });
  const auto omega_of = [](const MasterCurve& master) { return master.correction->omega; };
  const double low = omega_of(std::ranges::min(allowed, {}, omega_of)),
               high = omega_of(std::ranges::max(allowed, {}, omega_of));
  result.allowed_omegas = {low, high};
  result.omega_is_determined = low > 1.001 * least_omega && high < 0.999 * most_omega && high < 5 * low;
  if (!result.omega_is_determined) {
    start = held_at(fit->points, start, bounds, std::sqrt(low * high));
    result.rivals.insert(result.rivals.end(), allowed.begin(), allowed.end());
  }
  fit = fit_from(curves, start, bounds, window);
  if (!fit) return {};
  result.fit = *fit;
  return result;
}

}  // namespace infodim::scaling
