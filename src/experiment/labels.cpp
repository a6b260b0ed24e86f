#include "experiment/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <mutex>
#include <set>

#include "base/error.hpp"
#include "data/sources/path_pattern.hpp"

namespace infodim {
namespace {

bool is_taken(const std::string& name, bool is_text, const TaskKind& kind) {
  std::set<std::string> taken = {"seed", "seeds", "id", "status", "checksum", "series", "experiments", "count"};
  for (const Setting& setting : kind.settings) taken.insert(setting.name);
  // Another method's number may share its column, since no task has both.
  for (const Setting& setting : all_settings()) {
    if (is_text || setting.is_text()) taken.insert(setting.name);
  }
  for (const Quantity& column : provenance_columns()) taken.insert(column.name);
  for (const TaskKind& other : task_kinds()) {
    for (const Quantity& column : other.results) taken.insert(column.name);
    for (const Quantity& series : other.method->series)
      taken.insert({series.name, series.name + "_offset", series.name + "_length"});
  }
  return taken.contains(name);
}

}  // namespace

bool is_label(const std::string& name) { return name != "L" && name != "T" && name != "seed"; }

const Setting* label_setting(const std::string& name, Setting::Type type, bool is_size) {
  static std::mutex mutex;
  static std::map<std::tuple<std::string, Setting::Type, bool>, Setting> made;
  const Setting setting{.name = name,
                        .section = "data",
                        .type = type,
                        .low = is_size ? 1 : -1e15,
                        .high = is_size ? 1e9 : 1e15,
                        .help = "A label of the files, which the experiment names itself."};
  const std::scoped_lock lock(mutex);
  return &made.try_emplace({name, type, is_size}, setting).first->second;
}

std::vector<const Setting*> labels_of(const Values& task) {
  std::set<std::string> names;
  for (const Placeholder& placeholder : placeholders(task)) names.insert(placeholder.name);
  for (const char* role : label_roles) {
    if (task.contains(role)) names.insert(text(task, role));
  }
  std::vector<const Setting*> labels;
  for (const std::string& name : names) {
    if (!is_label(name) || !task.contains(name)) continue;
    const bool is_text = std::holds_alternative<std::string>(task.at(name));
    labels.push_back(label_setting(name, is_text ? Setting::Type::text : Setting::Type::real));
  }
  return labels;
}

void check_label(const std::string& name, bool is_text, const TaskKind& kind) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (name.empty() || name.size() > 32 || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::ranges::all_of(name, is_plain)) {
    throw BadInput(fmt::format("'{:.80}' cannot name a setting; give up to 32 letters, digits and _, such as h", name));
  }
  if (is_taken(name, is_text, kind))
    throw BadInput(fmt::format("'{0}' already names a setting or a column; choose another, such as my_{0}", name));
}

}  // namespace infodim
