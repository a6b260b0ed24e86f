#include "report/seeds.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

namespace infodim::report {
namespace {

using namespace scaling;

bool was_counted(const FinishedTask& trial) {
  return std::ranges::any_of(trial.columns, [&](const Quantity& column) {
    return column.kind == Quantity::Kind::count && trial.results.values.contains(column.name);
  });
}

}  // namespace

Commonest commonest(std::span<const double> values) {
  std::map<double, double> seeds;
  for (const double value : values) {
    if (!std::isnan(value)) ++seeds[value];
  }
  if (seeds.empty()) return {undefined, values.empty() ? undefined : 0};
  const auto best = std::ranges::max_element(seeds, {}, [](const auto& entry) { return entry.second; });
  return {best->first, best->second / static_cast<double>(values.size())};
}

std::vector<std::string> count_columns(const FinishedTasks& trials) {
  std::vector<std::string> names;
  for (const FinishedTask* trial : trials) {
    if (!was_counted(*trial)) continue;
    for (const Quantity& column : trial->columns) {
      if (column.kind == Quantity::Kind::count && std::ranges::count(names, column.name) == 0)
        names.push_back(column.name);
    }
  }
  return names;
}

Json summarise(const FinishedTasks& point, const std::string& y, double min_bits) {
  const bool is_count = point[0]->about(y).kind == Quantity::Kind::count;
  std::vector<double> values;
  for (const FinishedTask* trial : point) {
    const double value = lookup(trial->results.values, y);
    if (is_count ? was_counted(*trial) : !std::isnan(value)) values.push_back(value);
  }
  if (values.empty()) return nullptr;
  Json json = {{"y", mean(values)},
               {"error", standard_deviation(values) / std::sqrt(values.size())},
               {"gated", is_gated(point, y, min_bits)},
               {"trials", values}};
  if (const Commonest found = commonest(values); is_count)
    json.update({{"y", found.value}, {"error", nullptr}, {"share", found.share}});
  return json;
}

}  // namespace infodim::report
