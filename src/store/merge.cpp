#include "store/merge.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <unordered_map>

namespace infodim {
namespace {

struct Place {
  size_t table, row;
};

int preference(Status status) {
  constexpr Status best_first[] = {Status::done, Status::failed, Status::pending, Status::damaged};
  return static_cast<int>(std::ranges::find(best_first, status) - best_first);
}

std::optional<Disagreement> compare(std::span<const Table> tables, size_t merged_row, Place kept, Place dropped) {
  const Values others = tables[dropped.table].values(dropped.row, Role::result);
  for (const Column& column : tables[kept.table].columns) {
    const auto other = others.find(column.about.name);
    if (other == others.end() || other->second == column.at(kept.row)) continue;
    return Disagreement{merged_row, kept.table, dropped.table, other->first, column.at(kept.row), other->second};
  }
  return std::nullopt;
}

}  // namespace

Merged merge_tables(std::span<const Table> tables) {
  Merged merged;
  std::vector<Place> chosen;
  std::unordered_map<std::string_view, size_t> row_of_id;
  for (size_t t = 0; t < tables.size(); ++t) {
    merged.table.add_columns_of(tables[t]);
    const std::vector<std::string>& ids = tables[t].find("id")->texts;
    for (size_t row = 0; row < ids.size(); ++row) {
      const auto [entry, is_new] = row_of_id.emplace(ids[row], chosen.size());
      if (is_new) {
        chosen.push_back({t, row});
        continue;
      }
      Place& kept = chosen[entry->second];
      const Status status = tables[t].status[row];
      if (preference(status) < preference(tables[kept.table].status[kept.row])) {
        kept = {t, row};
      } else if (status == Status::done) {
        ++merged.duplicates;
        if (auto found = compare(tables, entry->second, kept, {t, row})) merged.disagreements.push_back(*found);
      }
    }
  }
  for (const Place place : chosen) merged.table.append(tables[place.table], place.row);
  // The first store's latest experiment comes last, and so names the whole and sets its analysis.
  for (const Table& table : std::views::reverse(tables)) {
    for (const ExperimentText& experiment : table.experiments) {
      std::erase(merged.table.experiments, experiment);
      merged.table.experiments.push_back(experiment);
    }
  }
  return merged;
}

}  // namespace infodim
