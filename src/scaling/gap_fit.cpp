#include "scaling/gap_fit.hpp"

#include "scaling/least_squares.hpp"

namespace infodim::scaling {
namespace {

/// The common universality classes have their leading correction among these.
const std::vector<double> usual_omegas = {0.6, 0.8, 1.1, 1.5, 2.0};
constexpr double slow_omega = 0.8;
/// How far the gap's logarithm may lie from the crossing's.
constexpr std::array reaches = {2.5, 1.2, 0.8, 0.5, 0.3};
constexpr size_t highest_order = 6, most_correction_terms = 3, most_near_points = 9;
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
  const std::vector<double> omegas = options.fixed[omega] ? std::vector{*options.fixed[omega]} : usual_omegas;
  std::vector<Form> forms;
  for (size_t order = 1; order <= std::min(highest_order, longest - 1); ++order) {
    for (const bool bends : {false, true}) {
      forms.push_back({order, bends});
      for (size_t terms = 1; sizes >= 3 && terms <= std::min(order + 1, most_correction_terms); ++terms) {
        for (const double power : omegas) forms.push_back({order, bends, terms, power, 1.0 / omegas.size()});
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
      const auto is_near = [&](double size, const Point& point) {
        return size >= logarithms[dropped].size && std::abs(point.value - crossing.value) <= reach;
      };
      Curves kept = kept_if(logarithms, is_near, 2);
      if (kept.size() >= 2 && std::ranges::count(selections, kept) == 0) selections.push_back(std::move(kept));
    }
  }
  return selections;
}

std::optional<Candidate> fit_form(const Curves& points, const Form& form, const Point& crossing,
                                  const Options& options) {
  const auto [lowest, highest] = span_of(points);
  const double span = std::max(crossing.control - lowest, highest - crossing.control);
  const auto design = [&](std::span<const double> unknowns, std::vector<Term>& terms) {
    for (const Curve& curve : points) {
      const double size = curve.size / points.back().size;
      const double stretch = std::pow(size, unknowns[1]), fading = std::pow(size, -form.omega);
      for (const Point& point : curve.points) {
        const double t = (point.control - unknowns[0]) / span, z = stretch * t * (1 + unknowns[2] * t);
        for (size_t k = 0; k <= form.order; ++k) terms.emplace_back(k, k == 0 ? 1 : z * terms.back().factor);
        for (size_t k = 0; k < form.correction_terms; ++k)
          terms.emplace_back(form.order + 1 + k, k == 0 ? fading : z * terms.back().factor);
      }
    }
  };
  const std::array unknowns = {
      options.fixed[tc] ? Unknown::fixed_at(*options.fixed[tc])
                        : Unknown{crossing.control, crossing.control - span, crossing.control + span, span},
      options.fixed[nu] ? Unknown::fixed_at(1 / *options.fixed[nu]) : Unknown{1.2, least_inverse_nu, most_inverse_nu},
      form.bends ? Unknown{0, -0.4, 0.4} : Unknown::fixed_at(0)};
  const size_t coefficients = form.order + 1 + form.correction_terms;
  if (count_points(points) < coefficients + std::ranges::count_if(unknowns, &Unknown::is_free) + 2) return {};

  const Solution fit = least_squares({all_points(points), coefficients, design}, unknowns);
  for (size_t u = 0; u < 2; ++u) {
    const auto [value, error] = fit.widened(fit.unknowns[u]);
    const bool is_determined = value > unknowns[u].low && value < unknowns[u].high && error < unknowns[u].scale;
    if (unknowns[u].is_free() && !is_determined) return {};
  }
  const double gap = std::exp(fit.coefficients[0].value);
  const std::array results = {fit.widened(fit.unknowns[0]), fit.widened(fit.unknowns[1]),
                              fit.widened({gap, gap * fit.coefficients[0].error})};
  // A point that is left out costs as much as a parameter that would fit it exactly.
  const double log_weight = std::log(form.prior) - fit.chi2 / 2 + fit.freedom;
  if (!std::isfinite(log_weight)) return {};
  return Candidate{results, log_weight, fit.chi2 / fit.freedom, &points};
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

/// From a parabola through each size's nearest points, or fewer of them if it misses those. Away from Tc modes change
/// places.
std::vector<Point> values_at(const Curves& gaps, double control) {
  std::vector<Point> by_size;
  for (const Curve& curve : gaps) {
    std::vector<Point> near = curve.points;
    for (Point& point : near) point.control -= control;
    std::ranges::stable_sort(near, {}, [](const Point& point) { return std::abs(point.control); });
    for (size_t count = std::min(near.size(), most_near_points);; --count) {
      const Solution fit = fit_polynomial(std::span(near).first(count), std::min(count, 3UL));
      if (count > 4 && !(fit.chi2 < 2 * fit.freedom)) continue;
      by_size.push_back({curve.size, fit.coefficients[0].value, fit.widening() * fit.coefficients[0].error});
      break;
    }
  }
  return by_size;
}

/// A straight line in L^-power, or a constant for one size.
Solution extrapolate(std::vector<Point> by_size, double power) {
  for (Point& point : by_size) point.control = std::pow(point.control, -power);
  return fit_polynomial(by_size, std::min(by_size.size(), 2UL));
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
  GapFit found{.quality = best.quality, .points = count_points(*best.points), .sizes = sizes_of(*best.points)};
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
  if (options.fixed[tc]) found.tc = Fitted::fixed_at(*options.fixed[tc]);
  if (options.fixed[nu]) found.inverse_nu = Fitted::fixed_at(1 / *options.fixed[nu]);
  return found;
}

Level level_at(const Curves& gaps, const Fitted& critical, double power) {
  Curves around = kept_if(gaps, [](double /*size*/, const Point& point) { return point.error > 0; });
  std::erase_if(around, [&](const Curve& curve) {
    const double low = curve.points.front().control, high = curve.points.back().control;
    const double margin = std::max((high - low) / 10, 1e-6 * std::abs(critical.value));
    return critical.value < low - margin || critical.value > high + margin;
  });
  if (around.empty()) return {};

  Level level{.by_size = values_at(around, critical.value)};
  const Solution line = extrapolate(level.by_size, power);
  const Measured limit = line.widened(line.coefficients[0]);
  const auto shift = [&](const std::vector<Point>& by_size, double own_power) {
    return std::abs(extrapolate(by_size, own_power).coefficients[0].value - limit.value);
  };
  const auto shift_with_tc = [&](double step) {
    return step > 0 ? shift(values_at(around, critical.value + step), power) : 0;
  };
  level.limit = {limit.value, std::hypot(limit.error, shift_with_tc(critical.error))};
  if (around.size() < 2) return level;
  level.slope = line.coefficients[1].value;
  const double with_size =
      std::max(shift(level.by_size, slow_omega), shift({level.by_size.begin() + 1, level.by_size.end()}, power));
  level.limit.systematic = std::hypot(with_size, shift_with_tc(critical.systematic));
  return level;
}

}  // namespace infodim::scaling
