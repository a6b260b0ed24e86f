#include "scaling/exponents/exponents.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

namespace infodim::scaling {
namespace {

Curves gaps_of(const Group& group, size_t mode, const Options& options) {
  return from_size(curves_of(group.trials, fmt::format("delta_{}", mode), 0), options.min_size.value_or(0));
}

/// By each word of delta_caution, the sizes of the tasks that have it. With a critical point, only the tasks count that
/// lie next to it.
std::map<std::string, std::set<double>> cautions_of(const Exponents& result, const Options& options) {
  const double critical = result.fit.tc.value;
  const auto is_near = [&](const FinishedTask& trial) {
    const auto curve = std::ranges::find(result.gaps, trial.size(), &Curve::size);
    return curve == result.gaps.end() || std::ranges::none_of(curve->points, [&](const Point& point) {
             return (point.control - critical) * (trial.control() - point.control) > 0;
           });
  };
  std::map<std::string, std::set<double>> sizes;
  for (const FinishedTask* trial : result.group.trials) {
    const auto found = trial->results.values.find("delta_caution");
    if (found == trial->results.values.end() || trial->size() < options.min_size.value_or(0) || !is_near(*trial))
      continue;
    std::istringstream words(to_text(found->second));
    for (std::string word; words >> word;) sizes[word].insert(trial->size());
  }
  return sizes;
}

void add_cautions(Exponents& result, const Options& options) {
  static const std::map<std::string, std::string> meanings = {
      {"short_lattice",
       "the lattice is too short for its correlation length, which lowers delta_1 and eta. Tc and nu hold only if all "
       "sizes have one aspect. Raise aspect, or save longer lattices"},
      {"open_edges",
       "the two ends of a slice are not neighbours, so the spectrum and eta are not the bulk's. Use a lattice that is "
       "periodic across its width"},
      {"correlated_samples", "successive lattices are alike, so the errors may be too small. Save them further apart"},
      {"unresolved", "even the first mode's correlation is lost in the noise. Lower distance, or raise N"}};
  for (const auto& [word, sizes] : cautions_of(result, options)) {
    const std::string place = fmt::format("at L = {}", fmt::join(sizes, ", "));
    if (meanings.contains(word)) result.warnings.push_back(place + " " + meanings.at(word));
    if (!word.starts_with("distance_") || result.first_doubtful > 0) continue;
    result.first_doubtful = static_cast<size_t>(parse_number(word.substr(word.find('_') + 1)).value_or(1));
    result.warnings.push_back(
        fmt::format("{} delta_{} depends on the distance, so it and the later ones may read too high. Raise steps, "
                    "width or distance",
                    place, result.first_doubtful));
  }
}

void add_fit_warnings(Exponents& result) {
  const GapFit& fit = result.fit;
  if (fit.points > 0 && std::isnan(fit.gap.systematic)) {
    result.warnings.emplace_back(
        "two sizes cannot reveal corrections to scaling, so systematic errors are unknown; add a third");
  }
  if (fit.quality > approximate_quality) {
    result.warnings.push_back(fmt::format(
        "the scaling form fits poorly, with chi-squared {:.3g} for each degree of freedom; add temperatures near Tc",
        fit.quality));
  }
  const double axes = result.on_rows ? 2 : 3;
  if (!fit.inverse_nu.fixed && fit.inverse_nu.value + 2 * fit.inverse_nu.error > 0.9 * axes &&
      fit.inverse_nu.error < 0.2) {
    result.warnings.push_back(
        fmt::format("1/nu is near or above {}, as at a transition of first order, which has no exponents", axes));
  }
  if (!result.on_rows) {
    result.warnings.emplace_back("the slices are layers, whose gaps are not scaling dimensions; so there is no eta");
  }
}

/// Sets the fit, or else the reason.
void find_critical_point(Exponents& result, const Options& options) {
  const Curves logarithms = logarithms_of(result.gaps);
  Bracket bracket = find_bracket(result.gaps);
  if (const std::optional<GapFit> fit =
          bracket.crossing ? fit_gap(logarithms, *bracket.crossing, options) : std::nullopt) {
    result.fit = *fit;
  } else if (options.fixed[tc]) {
    result.fit.tc = {*options.fixed[tc], 0, 0, true};
  } else if (result.gaps.size() < 2) {
    result.refused = true;
    result.reason = fmt::format(
        "a crossing needs two sizes or more, and only L = {} has delta_1; add sizes{}, or give a known Tc with --fix "
        "tc=T",
        result.gaps[0].size, options.min_size ? ", lower --min-size" : "");
  } else if (bracket.crossing) {
    result.reason = fmt::format(
        "the sizes cross near T = {:.4g}, but no fit is possible: it needs {} points near there, with two in each "
        "size. Add "
        "temperatures around it",
        bracket.crossing->control, fewest_gap_points);
  } else {
    result.reason = "there is no crossing inside the grid: " + bracket.reason;
    result.look = std::move(bracket.look);
  }
}

}  // namespace

std::vector<Group> mode_groups(const FinishedTasks& trials) {
  FinishedTasks with_modes = trials;
  std::erase_if(with_modes, [](const FinishedTask* trial) {
    return !trial->results.values.contains("slice_axes") || std::isnan(trial->size() + trial->control());
  });
  if (with_modes.empty()) return {};
  std::vector<std::string> free = {"N",     "aspect",        "distance", "kz",   "depth",
                                   "width", "learning_rate", "batch",    "steps"};
  // Two values of one of those at the same point are a sweep, and read the same samples.
  for (const Group& point : group_by(with_modes, free)) {
    std::erase_if(free, [&](const std::string& name) {
      return std::ranges::adjacent_find(point.trials, std::not_equal_to(), [&](const FinishedTask* trial) {
               return std::fmax(lookup(trial->settings, name), -1);
             }) != point.trials.end();
    });
  }
  free.insert(free.end(), {with_modes[0]->criticality.size, with_modes[0]->criticality.control});
  return group_by(with_modes, free);
}

Exponents find_exponents(const Group& group, const Options& options) {
  Exponents result{.group = group, .gaps = gaps_of(group, 1, options), .omega = options.omega.value_or(2)};
  result.on_rows = lookup(group.trials[0]->results.values, "slice_axes") == 1;
  if (result.gaps.empty()) {
    result.refused = has_result(group.trials, "delta_1");
    result.reason = result.refused
                        ? "--min-size leaves no size; lower it"
                        : "no task found a mode that two slices share, as far from any critical point; look where "
                          "the lattice is more ordered";
  } else {
    result.crossings = find_crossings(result.gaps);
    find_critical_point(result, options);
  }
  for (size_t mode = 1; result.found(); ++mode) {
    Level level = level_at(gaps_of(group, mode, options), result.fit.tc, result.omega);
    if (level.by_size.empty()) break;
    if (mode == 1 && result.fit.points > 0) level.limit = result.fit.gap;
    result.spectrum.push_back(std::move(level));
  }
  if (result.found() && result.spectrum.empty()) {
    result.refused = true;
    result.reason =
        fmt::format("no size was measured at or around T = {}; add temperatures there", result.fit.tc.value);
  }
  if (result.found()) {
    const Fitted& first = result.spectrum[0].limit;
    if (result.on_rows) result.eta = {2 * first.value, 2 * first.error, 2 * first.systematic};
    add_fit_warnings(result);
  }
  add_cautions(result, options);
  if (std::string warning = revision_warning(group.trials); !warning.empty()) result.warnings.push_back(warning);
  return result;
}

}  // namespace infodim::scaling
