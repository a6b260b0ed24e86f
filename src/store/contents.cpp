#include "store/contents.hpp"

#include <set>

namespace infodim {
namespace {

/// The settings that name a task's files, or change how they are read. analysis/infodim/store.py has the same rule.
Values file_of(Values settings) {
  static const std::set<std::string> reading = {"path", "y_path", "views", "transpose", "images"};
  const std::string paths = text(settings, "path") + (settings.contains("y_path") ? text(settings, "y_path") : "");
  std::erase_if(settings, [&](const auto& setting) {
    return !reading.contains(setting.first) && paths.find("{" + setting.first) == std::string::npos;
  });
  return settings;
}

}  // namespace

std::vector<bool> outdated_rows(const Table& table) {
  std::vector<bool> outdated(table.rows());
  const Column* content = table.find("content");
  std::map<Values, std::string> latest;
  for (size_t row = table.rows(); content && row-- > 0;) {
    if (!content->has(row) || table.status[row] == Status::damaged) continue;
    const std::string& own = content->texts[row];
    outdated[row] = latest.try_emplace(file_of(table.values(row, Role::setting)), own).first->second != own;
  }
  return outdated;
}

}  // namespace infodim
