#include "scaling/exponents.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

namespace infodim::scaling {
namespace {

constexpr double portrayed_size = 32;

Curves gaps_of(const Group& group, size_t mode, const Options& options) {
  return curves_of(group.trials, fmt::format("delta_{}", mode), options);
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
    if (trial->size() < options.min_size.value_or(0) || !is_near(*trial)) continue;
    std::istringstream words(to_text(trial->cell("delta_caution").value_or("")));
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

std::string why_no_crossing(const GapCrossing& found, Window grid) {
  if (found.look == Look::wider) {
    return "no two sizes differ beyond their errors where both were measured. Look over a wider range of T that the "
           "sizes share, or raise N";
  }
  return fmt::format(
      "delta_1 {} phase. Look at {} T than {}",
      found.is_ordered ? "vanishes or falls with L, as in an ordered" : "rises with L, as in a disordered",
      name_of(found.look), found.look == Look::higher ? grid.high : grid.low);
}

/// Sets the fit, or else the reason.
void find_critical_point(Exponents& result, const Options& options) {
  const GapCrossing found = find_gap_crossing(result.gaps);
  if (const auto fit = found.point ? fit_gap(logarithms_of(result.gaps), *found.point, options) : std::nullopt) {
    result.fit = *fit;
  } else if (options.fixed[tc]) {
    result.fit.tc = Fitted::fixed_at(*options.fixed[tc]);
  } else if (result.gaps.size() < 2) {
    result.refused = true;
    result.reason = fmt::format(
        "a crossing needs two sizes or more, and only L = {} has delta_1; add sizes{}, or give a known Tc with --fix "
        "tc=T",
        result.gaps[0].size, options.min_size ? ", lower --min-size" : "");
  } else if (found.point) {
    result.reason = fmt::format(
        "the sizes cross near T = {:.4g}, but no fit is possible: it needs {} points near there, with two in each "
        "size. Add temperatures around it",
        found.point->control, fewest_gap_points);
  } else {
    result.reason = "there is no crossing inside the grid: " + why_no_crossing(found, span_of(result.gaps));
    result.look = found.look;
  }
}

/// The task whose modes are shown: of a size that a figure can resolve, and nearest the critical point.
const FinishedTask& example_of(const Exponents& result) {
  return **std::ranges::min_element(result.group.trials, {}, [&](const FinishedTask* trial) {
    return std::tuple(!trial->results.values.contains("delta_1"), std::abs(std::log(trial->size() / portrayed_size)),
                      std::fmax(std::abs(trial->control() - result.fit.tc.value), 0), lookup(trial->settings, "seed"));
  });
}

/// In two dimensions, the thermal mode's. It is measured apart from the spectrum, and so checks it.
Fitted thermal_dimension(const Exponents& result) {
  const Fitted& inverse = result.fit.inverse_nu;
  return result.on_rows && !inverse.fixed ? Fitted{2 - inverse.value, inverse.error, inverse.systematic} : Fitted();
}

Json points_json(std::span<const Point> points, const char* control) {
  Json json = Json::array();
  for (const Point& point : points)
    json.push_back({{control, point.control}, {"value", point.value}, {"error", point.error}});
  return json;
}

}  // namespace

std::vector<Group> mode_groups(const FinishedTasks& trials) {
  const FinishedTasks with_modes =
      tasks_if(tasks_if(trials, &FinishedTask::has_modes), &FinishedTask::has_size_and_control);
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
  Exponents result{.group = group, .gaps = gaps_of(group, 1, options), .omega = options.fixed[omega].value_or(2)};
  result.on_rows = group.trials[0]->result("slice_axes") == 1;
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
  warn_of_revisions(group.trials, result.warnings);
  return result;
}

std::string describe(const Exponents& result) {
  const GapFit& fit = result.fit;
  std::string text = fmt::format("Exponents{}\n", result.group.label.empty() ? "" : " where " + result.group.label);
  const auto add = [&](std::string_view name, const Fitted& fitted, const char* remark = "") {
    if (!std::isnan(fitted.value)) text += named_line(name, describe(fitted) + remark);
  };
  if (result.found()) {
    add("Tc", fit.tc);
    add("nu", reciprocal(fit.inverse_nu));
    add("eta", result.eta, ", which is 2 delta_1");
    if (fit.points > 0) {
      text +=
          named_line("quality", fmt::format("{:.3g} (about 1 if perfect), for {} of {} points, at L = {}", fit.quality,
                                            fit.points, count_points(result.gaps), fmt::join(fit.sizes, ", ")));
    }
    text +=
        result.spectrum[0].by_size.size() > 1 ? "Spectrum at Tc, extrapolated in L\n" : "Spectrum at Tc, of one size\n";
  } else {
    text += fmt::format("  No result: {}.\n", result.reason);
  }
  for (size_t mode = 1; mode <= result.spectrum.size(); ++mode)
    add(fmt::format("delta_{}", mode), result.spectrum[mode - 1].limit, result.doubts(mode) ? ", in doubt" : "");
  add("2 - 1/nu", thermal_dimension(result), ", which should be among them");
  text += describe(result.crossings, "delta_1");
  for (const std::string& warning : result.warnings) text += "Warning: " + warning + ".\n";
  return text;
}

void to_json(Json& json, const Exponents& result) {
  Json spectrum = Json::array();
  for (const Level& level : result.spectrum) {
    Json& own = spectrum.emplace_back(level.limit);
    own.update({{"doubtful", result.doubts(spectrum.size())}, {"by_size", points_json(level.by_size, "size")}});
  }
  json = {{"settings", as_json(result.group.settings)},
          {"label", result.group.label},
          {"found", result.found()},
          {"reason", unless_empty(result.reason)},
          {"look", unless_empty(name_of(result.look))},
          {"tc", result.fit.tc},
          {"nu", reciprocal(result.fit.inverse_nu)},
          {"eta", result.eta},
          {"spectrum", spectrum},
          {"quality", result.fit.quality},
          {"points", result.fit.points},
          {"sizes", result.fit.sizes},
          {"crossings", result.crossings},
          {"warnings", result.warnings}};
}

Json for_drawing(const Exponents& result) {
  Json json = result, curves = Json::array();
  json["tc"]["text"] = describe(result.fit.tc);
  json["nu"]["text"] = describe(reciprocal(result.fit.inverse_nu));
  json["eta"]["text"] = describe(result.eta);
  for (size_t k = 0; k < result.spectrum.size(); ++k)
    json["spectrum"][k].update({{"text", describe(result.spectrum[k].limit)}, {"slope", result.spectrum[k].slope}});
  for (const Curve& curve : result.gaps)
    curves.push_back({{"size", curve.size}, {"points", points_json(curve.points, "control")}});
  FinishedTask example = example_of(result);
  const Json modes = {{"size", example.size()},
                      {"control", example.control()},
                      {"values", example.results.series["mode_values"]},
                      {"slices", example.results.series["mode_slices"]},
                      {"momenta", example.results.series["mode_momenta"]},
                      {"results", as_json(example.results.values)}};
  json.update({{"curves", curves},
               {"omega", result.omega},
               {"on_rows", result.on_rows},
               {"known_tc", example.criticality.critical_control},
               {"known_nu", example.criticality.nu},
               {"modes", modes}});
  return json;
}

}  // namespace infodim::scaling
