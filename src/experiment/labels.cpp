#include "experiment/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <mutex>
#include <set>

#include "base/error.hpp"

namespace infodim {
namespace {

bool is_taken(const std::string& name, const TaskKind& kind) {
  std::set<std::string> taken = {"seed", "seeds", "id", "status", "checksum", "series", "experiments", "count"};
  for (const Setting& setting : kind.settings) taken.insert(setting.name);
  // Another method's number may share its column, since no task has both.
  for (const Setting& setting : all_settings()) {
    if (setting.is_text()) taken.insert(setting.name);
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

const Setting* label_setting(const std::string& role, const std::string& name) {
  const bool is_size = role == "size";
  if (name == (is_size ? "L" : "T")) return nullptr;
  static std::mutex mutex;
  static std::map<std::pair<std::string, std::string>, Setting> made;
  const Setting setting{.name = name,
                        .section = "data",
                        .type = is_size ? Setting::Type::integer : Setting::Type::real,
                        .low = is_size ? 1 : -1e9,
                        .high = 1e9,
                        .help = fmt::format("The {} of the files, for the path and the collapse.", role)};
  const std::scoped_lock lock(mutex);
  return &made.try_emplace({role, name}, setting).first->second;
}

std::vector<const Setting*> labels_of(const Values& task) {
  std::vector<const Setting*> labels;
  for (const char* role : label_roles) {
    if (const Setting* label = task.contains(role) ? label_setting(role, text(task, role)) : nullptr)
      labels.push_back(label);
  }
  return labels;
}

void check_label(const std::string& role, const std::string& name, const TaskKind& kind) {
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (name.empty() || name.size() > 32 || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      !std::ranges::all_of(name, is_plain)) {
    throw BadSetting(
        role,
        fmt::format("{} cannot be '{:.80}'; give a name of up to 32 letters, digits and _, such as h", role, name));
  }
  if (is_taken(name, kind)) {
    throw BadSetting(role,
                     fmt::format("{0} cannot be '{1}', which already names a setting or a column; choose another, "
                                 "such as my_{1}",
                                 role, name));
  }
}

}  // namespace infodim
