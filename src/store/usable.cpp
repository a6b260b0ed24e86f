#include "store/usable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "data/sources/path_pattern.hpp"

namespace infodim {
namespace {

/// By row: whether a later one read the same files in the same way, and found other contents.
std::vector<bool> outdated_rows(const Table& table) {
  std::vector<bool> outdated(table.rows());
  const Column* content = table.find("content");
  std::map<Values, std::string> latest;
  for (size_t row = table.rows(); content && row-- > 0;) {
    if (!content->has(row) || table.status[row] == Status::damaged) continue;
    const std::string& own = content->texts[row];
    outdated[row] = latest.try_emplace(reading_of(table.values(row, Role::setting)), own).first->second != own;
  }
  return outdated;
}

}  // namespace

// The settings that name a task's files, or change how they are read. analysis/infodim/store.py has the same rule.
Values reading_of(Values settings) {
  std::set<std::string> reading = {"path", "y_path", "views",         "transpose", "images", "header",    "components",
                                   "bin",  "labels", "ignore_trials", "split",     "axes",   "time_from", "time_to"};
  if (settings.contains("split") && text(settings, "split") == "slices") reading.insert({"N", "angles", "method"});
  for (const Placeholder& placeholder : placeholders(settings)) reading.insert(placeholder.name);
  std::erase_if(settings, [&](const auto& setting) { return !reading.contains(setting.first); });
  return settings;
}

UsableRows usable_rows(const Table& table) {
  UsableRows usable;
  const std::vector<bool> is_outdated = outdated_rows(table);
  for (size_t row = 0; row < table.rows(); ++row) {
    if (table.status[row] == Status::done && !is_outdated[row]) usable.rows.push_back(row);
  }
  if (const size_t outdated = table.count(Status::done) - usable.rows.size(); outdated > 0)
    usable.notes.push_back(fmt::format("{} tasks read earlier contents of their files, and are left out", outdated));
  for (const Column& column : table.columns) {
    if (column.about.kind != Quantity::Kind::caution) continue;
    if (const auto count = std::ranges::count_if(usable.rows, [&](size_t row) { return column.has(row); }); count > 0) {
      usable.notes.push_back(
          fmt::format("the results of {} tasks are in doubt; see {} in infodim export", count, column.about.name));
    }
  }
  return usable;
}

}  // namespace infodim
