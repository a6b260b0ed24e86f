#include "scaling/sweeps.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

namespace infodim::scaling {
namespace {

constexpr size_t most_lines = 9;

std::map<Value, Trials> by_value(const Trials& trials, const std::string& setting) {
  std::map<Value, Trials> split;
  for (const Trial* trial : trials) {
    if (const auto found = trial->settings.find(setting); found != trial->settings.end())
      split[found->second].push_back(trial);
  }
  return split;
}

/// Errors are each point's own, since a setting's next value may scatter quite differently.
Json points_of(const Group& line, const std::string& setting, const std::string& y, double min_bits) {
  Json points = Json::array();
  for (const auto& [x, trials] : by_value(line.trials, setting)) {
    std::vector<double> all, passing;
    for (const Trial* trial : trials) {
      const double value = lookup(trial->results.values, y);
      if (std::isnan(value)) continue;
      all.push_back(value);
      if (!is_gated(*trial, y, min_bits)) passing.push_back(value);
    }
    if (all.empty()) continue;
    const std::vector<double>& shown = passing.empty() ? all : passing;
    points.push_back({{"x", as_json(x)},
                      {"y", mean(shown)},
                      {"error", standard_deviation(shown) / std::sqrt(shown.size())},
                      {"gated", passing.empty()},
                      {"trials", all}});
  }
  return points;
}

void keep_nearest_temperature(std::vector<Group>& lines, double focus) {
  const auto distance = [&](const Group& line) { return std::fmax(std::abs(lookup(line.settings, "T") - focus), 0); };
  const double nearest = distance(*std::ranges::min_element(lines, {}, distance));
  std::erase_if(lines, [&](const Group& line) { return distance(line) > nearest; });
}

Json sweep(const Trials& trials, const std::string& setting, double min_bits, double focus) {
  std::vector<Group> lines = group_by(trials, {setting});
  std::erase_if(lines, [&](const Group& line) { return by_value(line.trials, setting).size() < 2; });
  if (lines.empty()) return nullptr;
  const size_t all_lines = lines.size();
  if (lines.size() > most_lines) keep_nearest_temperature(lines, focus);
  std::ranges::stable_sort(lines, std::greater(),
                           [&](const Group& line) { return by_value(line.trials, setting).size(); });
  lines.resize(std::min(lines.size(), most_lines));
  relabel(lines);

  Json drawn = Json::object();
  const bool informs = has_result(trials, "mi_bits");
  using Names = std::vector<std::string>;
  for (const std::string& y :
       informs ? Names{"mi_bits", "mi_test_bits", "d_eff"} : Names{"susceptibility", "specific_heat", "binder"}) {
    if (std::ranges::none_of(lines, [&](const Group& line) { return has_result(line.trials, y); })) continue;
    for (const Group& line : lines)
      drawn[y].push_back({{"label", line.label}, {"points", points_of(line, setting, y, min_bits)}});
  }
  if (drawn.empty()) return nullptr;
  Values shared = lines.front().settings;
  std::erase_if(shared, [&](const auto& entry) {
    return (entry.first != "L" && entry.first != "T") ||
           !std::ranges::all_of(lines, [&](const Group& line) { return matches(line.settings, {entry}); });
  });
  return {{"setting", setting}, {"at", to_text(shared)}, {"lines", drawn}, {"omitted_lines", all_lines - lines.size()}};
}

}  // namespace

Json sweeps(const Trials& trials, double min_bits, double focus) {
  std::map<std::string, std::set<Value>> seen;
  for (const Trial* trial : trials) {
    for (const auto& [name, value] : trial->settings) seen[name].insert(value);
  }
  Json found = Json::array();
  for (const auto& [name, values] : seen) {
    if (values.size() < 2 || name == "T" || name == "seed") continue;
    if (Json one = sweep(trials, name, min_bits, focus); !one.is_null()) found.push_back(one);
  }
  return found;
}

}  // namespace infodim::scaling
