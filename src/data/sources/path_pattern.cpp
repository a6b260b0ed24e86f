#include "data/sources/path_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "files/array.hpp"

namespace infodim {
namespace {

/// Each doubles the files that are looked for.
constexpr size_t most_names_of_two_spellings = 8;

/// With spell(placeholder) in the place of each.
std::string replaced(const std::string& pattern, const auto& spell) {
  std::string path;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char letter = pattern[i], next = pattern[i + 1];
    const bool opens = letter == '{' && std::isalpha(static_cast<unsigned char>(next)) != 0;
    const size_t close = opens ? pattern.find('}', i) : std::string::npos;
    if (close == std::string::npos) {
      path += letter;
      i += (letter == '{' || letter == '}') && next == letter ? 1 : 0;
      continue;
    }
    const size_t end = pattern.find_first_of(":}", i);
    path += spell(Placeholder{pattern.substr(i + 1, end - i - 1), pattern.substr(end, close - end)});
    i = close;
  }
  return path;
}

bool is_whole(const Value& value) {
  return std::holds_alternative<double>(value) && std::fmod(std::get<double>(value), 1) == 0;
}

std::string formatted(const Value& value, const std::string& format) {
  const auto apply = [&](const auto& held) { return fmt::format(fmt::runtime("{" + format + "}"), held); };
  if (format.ends_with('d') && is_whole(value)) return apply(static_cast<int64_t>(std::get<double>(value)));
  return std::visit(apply, value);
}

}  // namespace

std::vector<Placeholder> placeholders(const std::string& pattern) {
  std::vector<Placeholder> found;
  replaced(pattern, [&](const Placeholder& one) { return found.emplace_back(one).name; });
  return found;
}

std::vector<Placeholder> placeholders(const Values& task) {
  std::vector<Placeholder> found;
  for (const char* setting : path_settings) {
    if (task.contains(setting)) std::ranges::move(placeholders(text(task, setting)), std::back_inserter(found));
  }
  return found;
}

bool is_in_paths(const std::string& name, const Values& task) {
  return std::ranges::count(placeholders(task), name, &Placeholder::name) > 0;
}

std::string fill_in(const std::string& setting, const Values& task) try {
  const std::string& pattern = text(task, setting);
  const auto has_role = [&](const std::string& name, const char* role, const char* usual) {
    return name == usual || (task.contains(role) && text(task, role) == name);
  };
  std::vector<std::set<std::string>> with_points(1);  // The names that get ".0", the likeliest choice first.
  for (const auto& [name, format] : placeholders(pattern)) {
    if (!task.contains(name))
      throw BadSetting(setting, fmt::format("'{}' is missing, and the path names it; add it under 'data:'", name));
    const bool counts = name == "seed" || has_role(name, "size", "L");
    const size_t choices = with_points.size();
    if (counts || !format.empty() || !is_whole(task.at(name)) || choices >> most_names_of_two_spellings > 0) continue;
    with_points.resize(2 * choices);
    std::copy_n(with_points.begin(), choices, with_points.begin() + choices);
    for (size_t i = 0; i < choices; ++i) with_points[has_role(name, "control", "T") ? i : choices + i].insert(name);
  }
  const auto filled = [&](const std::set<std::string>& with_point) {
    return replaced(pattern, [&](const Placeholder& one) {
      return formatted(task.at(one.name), one.format) +
             (one.format.empty() && with_point.contains(one.name) ? ".0" : "");
    });
  };
  const auto names_a_file = [](const std::string& name) { return !ArrayName::file_in(name).empty(); };
  const auto found = std::ranges::find_if(with_points, names_a_file, filled);
  return filled(found == with_points.end() ? std::set<std::string>() : *found);
} catch (const fmt::format_error& error) {
  throw BadSetting(setting,
                   fmt::format("cannot fill in '{}' ({}); a format is for numbers, as in {{T:.2f}} or {{day:02d}}",
                               text(task, setting), error.what()));
}

}  // namespace infodim
