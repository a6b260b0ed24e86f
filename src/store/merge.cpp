#include "store/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>
#include <sstream>
#include <unordered_map>

#include "base/error.hpp"
#include "store/usable.hpp"

namespace infodim {
namespace {

struct Place {
  size_t table, row;
};

/// The source's and the method's together, from "ising 1, neural 2". Neither ever falls.
int revisions_of(const Table& table, size_t row) {
  const Column* column = table.find("revision");
  std::istringstream words(column ? column->texts[row] : "");
  std::string name;
  int source = 0, method = 0;
  char comma = 0;
  words >> name >> source >> comma >> name >> method;
  return source + method;
}

/// Lower is better.
std::pair<ptrdiff_t, int> preference(const Table& table, size_t row) {
  constexpr Status best_first[] = {Status::done, Status::failed, Status::pending, Status::damaged};
  return {std::ranges::find(best_first, table.status[row]) - best_first, -revisions_of(table, row)};
}

/// What the tables have read in one task's files.
struct History {
  Values task;
  std::set<std::string> last, superseded;  ///< By any one table.
};

/// Empty unless it is an intact row of a task that reads files.
Values file_task(const Table& table, size_t row) {
  const Column* content = table.find("content");
  return content && content->has(row) && table.status[row] != Status::damaged ? table.values(row, Role::setting)
                                                                              : Values();
}

std::string current_content(const History& history, const PresentContent& present) {
  if (history.last.size() == 1) return *history.last.begin();
  std::string now = present(history.task);
  if (history.last.contains(now) || history.superseded.contains(now)) return now;
  std::vector<std::string> standing;
  std::ranges::set_difference(history.last, history.superseded, std::back_inserter(standing));
  if (standing.size() == 1) return standing[0];
  throw BadInput(fmt::format(
      "the stores read different contents of {} ({}), and {}, so nothing tells which results are current. Merge in "
      "the folder from which they were run, or leave one out with --where 'content!={}'",
      text(history.task, "path"), fmt::join(history.last, " and "),
      now.empty() ? "it cannot be read from here" : "it now holds yet another", *history.last.begin()));
}

/// By reading_of().
std::map<Values, std::string> current_contents(std::span<const Table> tables, const PresentContent& present) {
  std::map<Values, History> histories;
  for (const Table& table : tables) {
    std::map<Values, std::string> last;
    for (size_t row = table.rows(); row-- > 0;) {
      const Values task = file_task(table, row);
      if (task.empty()) continue;
      const Values reading = reading_of(task);
      const std::string& content = text(task, "content");
      History& history = histories.try_emplace(reading, task).first->second;
      (last.try_emplace(reading, content).first->second == content ? history.last : history.superseded).insert(content);
    }
  }
  std::map<Values, std::string> current;
  for (const auto& [reading, history] : histories) current[reading] = current_content(history, present);
  return current;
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

Merged merge_tables(std::span<const Table> tables, const PresentContent& present) {
  Merged merged;
  std::vector<std::vector<Place>> tasks;
  std::unordered_map<std::string_view, size_t> task_of_id;
  for (size_t t = 0; t < tables.size(); ++t) {
    merged.table.add_columns_of(tables[t]);
    for (size_t row = 0; const std::string& id : tables[t].find("id")->texts) {
      const auto [entry, is_new] = task_of_id.emplace(id, tasks.size());
      (is_new ? tasks.emplace_back() : tasks[entry->second]).push_back({t, row++});
    }
  }
  for (std::vector<Place>& places : tasks) {
    if (places.size() > 1)
      std::ranges::stable_sort(places, {}, [&](Place place) { return preference(tables[place.table], place.row); });
  }
  // A store's last rows for a file are the ones in use.
  const std::map<Values, std::string> current = current_contents(tables, present);
  std::ranges::stable_partition(tasks, [&](const std::vector<Place>& places) {
    const Values task = file_task(tables[places[0].table], places[0].row);
    return !task.empty() && text(task, "content") != current.at(reading_of(task));
  });
  for (const std::vector<Place>& places : tasks) {
    for (const Place dropped : places | std::views::drop(1)) {
      if (tables[dropped.table].status[dropped.row] != Status::done) continue;
      ++merged.duplicates;
      if (auto found = compare(tables, merged.table.rows(), places[0], dropped)) merged.disagreements.push_back(*found);
    }
    merged.table.append(tables[places[0].table], places[0].row);
  }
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
