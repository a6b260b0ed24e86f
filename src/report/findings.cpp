#include "report/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "lattice/splits.hpp"
#include "scaling/plateau.hpp"
#include "report/sections.hpp"
#include "report/sweeps.hpp"

namespace infodim::scaling {
namespace {

constexpr size_t most_sections = 8, fewest_temperatures = 4;

size_t count_temperatures(const Group& group) {
  std::set<Value> seen;
  for (const FinishedTask* trial : group.trials) {
    if (const auto found = trial->settings.find("T"); found != trial->settings.end()) seen.insert(found->second);
  }
  return seen.size();
}

/// The chosen y; and beside a cumulant the susceptibility, which together are the classical control.
std::vector<Analysis> fits_of(Group group, const std::string& y, Options options) {
  std::erase_if(group.trials, [&](const FinishedTask* trial) { return !matches(trial->settings, options.where); });
  std::vector<Analysis> fits;
  if (has_result(group.trials, y)) fits.push_back(analyse_group(group, y, options));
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
    const bool scales =
        trial->settings.contains("L") && trial->settings.contains("T") && !trial->settings.contains("beta");
    (scales ? on_lattices : others).push_back(trial);
  }
  std::vector<Group> groups = group_by(on_lattices, {"L", "T"});
  std::ranges::stable_sort(groups, std::greater(), [&](const Group& group) {
    const bool picked =
        std::ranges::any_of(group.trials, [&](const FinishedTask* trial) { return matches(trial->settings, options.where); });
    return std::pair(picked && has_result(group.trials, y), group.trials.size());
  });

  Json fits = Json::array(), sections = Json::array(), notes = Json::array();
  for (const Group& group : groups) {
    if (const std::string warning = revision_warning(group.trials); !warning.empty()) notes.push_back(warning);
    // A group of a few temperatures belongs to a sweep over something else.
    if (!sections.empty() && count_temperatures(group) < fewest_temperatures) continue;
    const std::vector<Analysis> own = fits_of(group, y, options);
    if (sections.size() < most_sections) {
      sections.push_back(section(group, all, options, own.empty() ? 1 : nu_for_peaks(own[0].collapse)));
      sections.back()["fits"] = Json::array();
      for (size_t i = 0; i < own.size(); ++i) sections.back()["fits"].push_back(fits.size() + i);
    }
    for (const Analysis& fit : own) fits.push_back(for_drawing(fit));
  }
  if (sections.size() < groups.size()) {
    notes.push_back(fmt::format("{} of the {} groups of settings are not drawn against T; --where picks one",
                                groups.size() - sections.size(), groups.size()));
  }
  if (fits.empty() && !on_lattices.empty()) {
    notes.push_back(fmt::format("nothing is fitted, since no finished task has {}{}; choose with --y and --where", y,
                                options.where.empty() ? "" : " where " + to_text(options.where)));
  }

  const bool is_ising =
      std::ranges::all_of(shown, [](const FinishedTask* trial) { return matches(trial->settings, {{"source", "ising"}}); });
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
  const Json swept = sweeps(shown, options, ising::critical_temperature);
  for (const std::string& name : options.against) {
    if (std::ranges::none_of(swept, [&](const Json& one) { return one["setting"] == name; }))
      notes.push_back(fmt::format("no finished tasks form a sweep over {}", name));
  }
  const bool shows_example = swept.empty() && !others.empty() && others[0]->results.series.contains("test_curve") &&
                             others[0]->results.series.contains("spectrum");
  return {{"fits", fits},
          {"plateaus", plateaus},
          {"points", points_table(others, min_bits)},
          {"examples", shows_example ? Json::array({as_json(*others[0])}) : Json::array()},
          {"sections", sections},
          {"sweeps", swept},
          {"notes", notes},
          {"min_bits", min_bits},
          {"critical_temperature", is_ising ? ising::critical_temperature : undefined}};
}

}  // namespace infodim::scaling
