#include "report/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "report/sections.hpp"
#include "report/sweeps.hpp"
#include "scaling/exponents/summary.hpp"
#include "scaling/plateau.hpp"

namespace infodim::report {

using namespace scaling;

namespace {

constexpr size_t most_sections = 8, fewest_controls = 4;

std::vector<double> distinct_controls(const FinishedTasks& trials) {
  std::set<double> seen;
  for (const FinishedTask* trial : trials) seen.insert(trial->control());
  return {seen.begin(), seen.end()};
}

/// What is known of the critical point, if the tasks all have the same one.
Criticality common_criticality(const FinishedTasks& trials) {
  const auto differ = std::ranges::adjacent_find(
      trials, std::not_equal_to(), [](const FinishedTask* trial) { return trial->criticality.critical_control; });
  return trials.empty() || differ != trials.end() ? Criticality() : trials[0]->criticality;
}

/// The chosen y. Beside a dimension comes the information, which scales too if the views lie apart; and beside a
/// cumulant the susceptibility, which together are the classical control.
std::vector<Analysis> fits_of(Group group, const std::string& y, Options options) {
  std::erase_if(group.trials, [&](const FinishedTask* trial) { return !trial->passes(options.where); });
  std::vector<Analysis> fits;
  if (has_result(group.trials, y)) fits.push_back(analyse_group(group, y, options));
  if (y == "d_eff" && !fits.empty() && !fits[0].refused && lookup(group.settings, "gap") > 0)
    fits.push_back(analyse_group(group, "mi_test_bits", options));
  if (y == "binder" && !fits.empty() && !fits[0].refused && has_result(group.trials, "susceptibility")) {
    options.fixed[exponent].reset();
    options.freed[exponent] = true;
    fits.push_back(analyse_group(group, "susceptibility", options));
  }
  return fits;
}

}  // namespace

Json findings(const FinishedTasks& shown, const FinishedTasks& all, const Options& options) {
  const std::string y = options.y.value_or(has_result(shown, "mi_bits") ? "d_eff" : "binder");
  FinishedTasks on_lattices, others;
  for (const FinishedTask* trial : shown) {
    const bool scales = !std::isnan(trial->size() + trial->control()) && trial->cell("method") != Value("bottleneck");
    // Modes have their own part of the report, and a collapse only if one is asked for.
    if (scales && trial->results.values.contains("slice_axes") && !options.y) continue;
    (scales ? on_lattices : others).push_back(trial);
  }
  std::vector<Group> groups = scaling_groups(on_lattices);
  std::ranges::stable_sort(groups, std::greater(), [&](const Group& group) {
    const bool picked =
        std::ranges::any_of(group.trials, [&](const FinishedTask* trial) { return trial->passes(options.where); });
    return std::pair(picked && has_result(group.trials, y), group.trials.size());
  });

  Json fits = Json::array(), sections = Json::array(), notes = Json::array();
  std::optional<double> fitted;
  size_t headline = 0, fitted_groups = 0, collapsing = 0;
  if (const std::string warning = training_warning(shown); !warning.empty()) notes.push_back(warning);
  for (const Group& group : groups) {
    if (const std::string warning = revision_warning(group.trials); !warning.empty()) notes.push_back(warning);
    // A group of a few temperatures belongs to a sweep over something else.
    if (!sections.empty() && distinct_controls(group.trials).size() < fewest_controls) continue;
    const std::vector<Analysis> own = fits_of(group, y, options);
    if (sections.size() < most_sections) {
      sections.push_back(section(group, all, options, own.empty() ? 1 : nu_for_peaks(own[0].collapse)));
      sections.back()["fits"] = Json::array();
      for (size_t i = 0; i < own.size(); ++i) sections.back()["fits"].push_back(fits.size() + i);
    }
    fitted_groups += own.empty() ? 0 : 1;
    if (!own.empty() && own[0].collapse.collapses() && ++collapsing == 1) {
      fitted = own[0].collapse.parameters[tc].value;
      headline = fits.size();
    }
    for (const Analysis& fit : own) fits.push_back(for_drawing(fit));
  }
  if (sections.size() < groups.size()) {
    notes.push_back(fmt::format("{} of the {} groups of settings are not drawn against T; --where picks one",
                                groups.size() - sections.size(), groups.size()));
  }
  if (fits.empty() && !on_lattices.empty()) {
    notes.push_back(fmt::format("nothing is fitted, since no finished task has {}{}; choose with --y and --where", y,
                                options.where.empty() ? "" : " where " + describe(options.where)));
  }

  const Criticality known = common_criticality(shown);
  const double min_bits = options.min_bits.value_or(default_min_bits);
  for (const Group& group : group_by(others, {})) {
    if (const std::string warning = revision_warning(group.trials); !warning.empty()) notes.push_back(warning);
  }
  Json plateaus = Json::array();
  for (const Plateau& found : find_plateaus(shown, min_bits)) {
    plateaus.push_back({{"label", found.label},
                        {"bits", found.bits},
                        {"error_bits", found.error_bits},
                        {"k_star", found.k_star},
                        {"caution", found.caution}});
  }
  const std::vector<double> controls = distinct_controls(on_lattices);
  const Json swept =
      sweeps(shown, options, fitted.value_or(controls.empty() ? undefined : controls[controls.size() / 2]));
  for (const std::string& name : options.against) {
    if (std::ranges::none_of(swept, [&](const Json& one) { return one["setting"] == name; }))
      notes.push_back(fmt::format("no finished tasks form a sweep over {}", name));
  }
  const bool shows_example = swept.empty() && !others.empty() && others[0]->results.series.contains("test_curve") &&
                             others[0]->results.series.contains("spectrum");
  Json exponents = Json::array();
  for (Group& group : mode_groups(shown)) {
    std::erase_if(group.trials, [&](const FinishedTask* trial) { return !trial->passes(options.where); });
    if (group.trials.empty()) continue;
    if (exponents.size() == most_sections) {
      notes.push_back(fmt::format("only the first {} groups of modes are drawn; --where picks one", most_sections));
      break;
    }
    exponents.push_back(for_drawing(find_exponents(group, options)));
  }
  return {{"fits", fits},
          {"headline", {{"fit", headline}, {"groups", fitted_groups}, {"collapsing", collapsing}}},
          {"exponents", exponents},
          {"plateaus", plateaus},
          {"points", points_table(others, min_bits)},
          {"examples", shows_example ? Json::array({as_json(*others[0])}) : Json::array()},
          {"sections", sections},
          {"sweeps", swept},
          {"notes", notes},
          {"min_bits", min_bits},
          {"critical_temperature", known.critical_control.value_or(undefined)},
          {"critical_nu", known.nu.value_or(undefined)}};
}

}  // namespace infodim::report
