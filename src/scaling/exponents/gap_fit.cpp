#include "scaling/exponents/gap_fit.hpp"

#include <algorithm>
#include <cmath>

#include "scaling/separable.hpp"

namespace infodim::scaling {
namespace {

/// The common universality classes have their leading correction among these.
constexpr std::array usual_omegas = {0.6, 0.8, 1.1, 1.5, 2.0};
/// How far the gap's logarithm may lie from the crossing's.
constexpr std::array reaches = {2.5, 1.2, 0.8, 0.5, 0.3};
constexpr size_t highest_order = 6, most_correction_terms = 3;
constexpr double least_inverse_nu = 0.1, most_inverse_nu = 5;

struct Form {
  size_t order;
  bool bends;  ///< Whether c is free.
  size_t correction_terms = 0;
  double omega = 0, prior = 1;
};

struct Candidate {
  std::array<Measured, 3> results;  ///< Tc, 1/nu and the gap.
  double log_weight;
  double quality;
  const Curves* points;
};

std::vector<Form> forms_for(const Curves& points, const Options& options) {
  // On grids that shrink as L^(-1/nu), all sizes share their values of z, and F is free between them.
  const auto count = [](const Curve& curve) { return curve.points.size(); };
  const size_t sizes = points.size(), longest = count(std::ranges::max(points, {}, count));
  const std::vector omegas =
      options.omega ? std::vector{*options.omega} : std::vector(usual_omegas.begin(), usual_omegas.end());
  std::vector<Form> forms;
  for (size_t order = 1; order <= std::min(highest_order, longest - 1); ++order) {
    for (const bool bends : {false, true}) {
      forms.push_back({order, bends});
      for (size_t terms = 1; sizes >= 3 && terms <= std::min(order + 1, most_correction_terms); ++terms) {
        for (const double omega : omegas) forms.push_back({order, bends, terms, omega, 1.0 / omegas.size()});
      }
    }
  }
  return forms;
}

/// Distinct sets of the points near the crossing, with up to two of the smallest sizes left out.
std::vector<Curves> selections_of(const Curves& logarithms, const Point& crossing) {
  std::vector<Curves> selections;
  for (size_t dropped = 0; dropped <= 2 && dropped + 2 <= logarithms.size(); ++dropped) {
    for (const double reach : reaches) {
      Curves kept = from_size(logarithms, logarithms[dropped].size);
      for (Curve& curve : kept) {
        std::erase_if(curve.points, [&](const Point& point) { return std::abs(point.value - crossing.value) > reach; });
      }
      std::erase_if(kept, [](const Curve& curve) { return curve.points.size() < 2; });
      if (kept.size() >= 2 && std::ranges::count(selections, kept) == 0) selections.push_back(std::move(kept));
    }
  }
  return selections;
}

std::optional<Candidate> fit_form(const Curves& points, const Form& form, const Point& crossing,
                                  const Options& options) {
  double span = 0;
  SeparableModel model{.terms = form.order + 1 + form.correction_terms};
  for (const Curve& curve : points) {
    for (const Point& point : curve.points) {
      model.data.push_back({point.value, point.error});
      span = std::max(span, std::abs(point.control - crossing.control));
    }
  }
  model.fill = [&](std::span<const double> unknowns, std::span<double> design) {
    double* row = design.data();
    for (const Curve& curve : points) {
      const double size = curve.size / points.back().size;
      const double stretch = std::pow(size, unknowns[1]), fading = std::pow(size, -form.omega);
      for (const Point& point : curve.points) {
        const double t = (point.control - unknowns[0]) / span, z = stretch * t * (1 + unknowns[2] * t);
        row[0] = 1;
        for (size_t k = 1; k <= form.order; ++k) row[k] = z * row[k - 1];
        for (size_t k = 0; k < form.correction_terms; ++k) row[form.order + 1 + k] = fading * row[k];
        row += model.terms;
      }
    }
  };
  const std::array unknowns = {
      options.fixed[tc] ? Unknown::fixed_at(*options.fixed[tc])
                        : Unknown{crossing.control, crossing.control - span, crossing.control + span, span},
      options.fixed[nu] ? Unknown::fixed_at(1 / *options.fixed[nu]) : Unknown{1.2, least_inverse_nu, most_inverse_nu},
      form.bends ? Unknown{0, -0.4, 0.4} : Unknown::fixed_at(0)};
  const auto is_free = [](const Unknown& unknown) { return unknown.low < unknown.high; };
  const size_t parameters = model.terms + std::ranges::count_if(unknowns, is_free);
  if (model.data.size() < parameters + 2) return {};

  const SeparableFit fit = fit_separable(model, unknowns);
  const double quality = fit.chi2 / (model.data.size() - parameters), widening = std::sqrt(std::max(quality, 1.0));
  for (size_t u = 0; u < 2; ++u) {
    const auto [value, error] = fit.unknowns[u];
    const bool is_determined =
        value > unknowns[u].low && value < unknowns[u].high && widening * error < unknowns[u].scale;
    if (is_free(unknowns[u]) && !is_determined) return {};
  }
  const double gap = std::exp(fit.coefficients[0].value);
  // A point that is left out costs as much as a parameter that would fit it exactly.
  Candidate candidate{{fit.unknowns[0], fit.unknowns[1], {gap, gap * fit.coefficients[0].error}},
                      std::log(form.prior) - fit.chi2 / 2 - parameters + model.data.size(),
                      quality,
                      &points};
  for (Measured& result : candidate.results) result.error *= widening;
  return std::isfinite(candidate.log_weight) ? std::optional(candidate) : std::nullopt;
}

/// With the candidates' spread as the systematic error.
Fitted weighted_mean(const std::vector<Candidate>& candidates, size_t result) {
  const Candidate& best = *std::ranges::max_element(candidates, {}, &Candidate::log_weight);
  double weights = 0, shifts = 0, squared_shifts = 0, variances = 0;
  for (const Candidate& candidate : candidates) {
    const double weight = std::exp(candidate.log_weight - best.log_weight);
    const double shift = candidate.results[result].value - best.results[result].value;
    if (weight < 1e-6) continue;
    weights += weight;
    shifts += weight * shift;
    squared_shifts += weight * shift * shift;
    variances += weight * std::pow(candidate.results[result].error, 2);
  }
  const double shift = shifts / weights;
  return {best.results[result].value + shift, std::sqrt(variances / weights),
          std::sqrt(std::max(squared_shifts / weights - shift * shift, 0.0))};
}

}  // namespace

std::optional<GapFit> fit_gap(const Curves& logarithms, const Point& crossing, const Options& options) {
  const std::vector<Curves> selections = selections_of(logarithms, crossing);
  std::vector<Candidate> candidates;
  for (const Curves& points : selections) {
    for (const Form& form : forms_for(points, options)) {
      if (const std::optional<Candidate> fit = fit_form(points, form, crossing, options)) candidates.push_back(*fit);
    }
  }
  if (candidates.empty()) return {};

  const Candidate& best = *std::ranges::max_element(candidates, {}, &Candidate::log_weight);
  GapFit found{.quality = best.quality, .points = count_points(*best.points)};
  for (const Curve& curve : *best.points) found.sizes.push_back(curve.size);
  // Where the best fit has already dropped all the sizes that it may, those that keep more show what is at stake.
  const auto drops_more = [&](const Candidate& other) { return other.points->front().size > found.sizes[0]; };
  const bool can_drop = found.sizes.size() > 2 && std::ranges::any_of(candidates, drops_more);
  std::vector<Candidate> others = candidates;
  std::erase_if(others, [&](const Candidate& other) {
    return can_drop ? !drops_more(other) : other.points->size() <= found.sizes.size();
  });
  for (size_t result = 0; Fitted* fitted : {&found.tc, &found.inverse_nu, &found.gap}) {
    *fitted = weighted_mean(candidates, result);
    fitted->systematic =
        others.empty() ? undefined
                       : std::max(fitted->systematic, std::abs(weighted_mean(others, result).value - fitted->value));
    ++result;
  }
  if (options.fixed[tc]) found.tc = {*options.fixed[tc], 0, 0, true};
  if (options.fixed[nu]) found.inverse_nu = {1 / *options.fixed[nu], 0, 0, true};
  return found;
}

}  // namespace infodim::scaling
