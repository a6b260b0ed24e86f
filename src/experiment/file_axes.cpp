#include "experiment/file_axes.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <cmath>

#include "base/error.hpp"
#include "data/sources/path_pattern.hpp"
#include "experiment/catalogue.hpp"

namespace infodim {
namespace {

using Type = Setting::Type;

std::vector<Value> values_in(const Grid& grid, const std::string& setting) {
  return grid.axes.contains(setting) ? grid.axes.at(setting).values() : std::vector<Value>();
}

std::vector<Placeholder> placeholders_in(const Grid& grid, const std::string& setting) {
  std::vector<Placeholder> found;
  for (const Value& pattern : values_in(grid, setting))
    std::ranges::move(placeholders(to_text(pattern)), std::back_inserter(found));
  return found;
}

bool is_formatted(const Grid& grid, const std::string& name) {
  const auto formats = [&](const Placeholder& one) { return one.name == name && !one.format.empty(); };
  return std::ranges::any_of(
      path_settings, [&](const char* setting) { return std::ranges::any_of(placeholders_in(grid, setting), formats); });
}

/// The narrowest that holds all the values.
Type type_of(const YAML::Node& node, bool any_spelling) {
  Type type = Type::integer;
  for (const auto& item : node)
    type = std::max(type, node.IsMap() ? type_of(item.second, true) : type_of(item, any_spelling));
  if (!node.IsScalar()) return type;
  const std::string& typed = node.Scalar();
  const std::optional<double> value = parse_number(typed);
  if (!value || std::abs(*value) > 1e15) return Type::text;
  const bool is_quoted = node.Tag() == "!";
  if (!any_spelling && (is_quoted || (typed != to_text(*value) && typed != to_text(*value) + ".0"))) return Type::text;
  return *value == std::floor(*value) ? Type::integer : Type::real;
}

/// The product of a list of paths with anything else that chooses among files would cross the recordings.
void check_pairing(const Grid& grid, const std::string& listed, const std::string& other) {
  const std::vector<Value> patterns = values_in(grid, listed);
  if (patterns.size() < 2) return;
  const auto varies_alone = [&](const Placeholder& one) {
    const auto lacks = [&](const Value& pattern) { return !is_in_paths(one.name, {{listed, pattern}}); };
    return one.name != "seed" && values_in(grid, one.name).size() > 1 && std::ranges::any_of(patterns, lacks);
  };
  if (values_in(grid, other).size() < 2 && std::ranges::none_of(placeholders_in(grid, other), varies_alone)) return;
  throw BadInput(fmt::format(
      "{}: {} lists several files and {} names several too, which would pair each recording's X with the others' Y. "
      "Put one name in both, as in path: \"{{animal}}_x.npy\", y_path: \"{{animal}}_y.npy\", animal: [a, b]; or give "
      "each pair a YAML document of its own. To cross them, put a different name in each",
      grid.axes.at(listed).place, listed, other));
}

/// Both treat each site by itself, and a symmetry needs them all alike. So they are off, whatever their defaults.
void check_symmetries(const Grid& grid) {
  const std::vector<Value> symmetries = values_in(grid, "symmetries");
  if (std::ranges::count(symmetries, Value("false")) == std::ssize(symmetries)) return;
  for (const auto& [setting, value] : {std::pair("extremes", "tame"), {"drop_constant", "true"}}) {
    if (std::ranges::count(values_in(grid, setting), Value(value)) == 0) continue;
    throw BadInput(fmt::format("{}: '{}: {}' does not go with symmetries, which need all sites alike; remove it",
                               grid.axes.at(setting).place, setting, value));
  }
}

}  // namespace

bool names_labels(const std::string& setting) {
  return std::ranges::count(label_roles, setting) + std::ranges::count(path_settings, setting) > 0 ||
         setting == "energy" || setting == "formula";
}

std::map<std::string, std::string> label_places(const Grid& grid) {
  std::map<std::string, std::string> places = grid.formula_names;
  for (const char* role : label_roles) {
    for (const Value& name : values_in(grid, role)) places.emplace(to_text(name), grid.axes.at(role).place);
  }
  for (const char* setting : path_settings) {
    for (const Placeholder& one : placeholders_in(grid, setting)) places.emplace(one.name, grid.axes.at(setting).place);
  }
  std::erase_if(places, [](const auto& label) { return !is_label(label.first); });
  return places;
}

const Setting* label_in(const Grid& grid, const std::string& name, const YAML::Node& values) {
  if (names_labels(name) || !label_places(grid).contains(name)) return nullptr;
  if (std::ranges::count(values_in(grid, "size"), Value(name)) > 0) return label_setting(name, Type::integer, true);
  if (grid.formula_names.contains(name) || std::ranges::count(values_in(grid, "control"), Value(name)) > 0)
    return label_setting(name, Type::real);
  return label_setting(name, type_of(values, is_formatted(grid, name)));
}

std::vector<const Setting*> checked_labels(const Grid& grid, const TaskKind& kind) {
  if (!kind.source->outside && std::ranges::count(kind.settings, "formula", &Setting::name) == 0) return {};
  check_symmetries(grid);
  check_pairing(grid, "path", "y_path");
  check_pairing(grid, "y_path", "path");
  for (const auto& [role, other, others_name] : {std::tuple("size", "control", "T"), {"control", "size", "L"}}) {
    const std::vector<Value> names = values_in(grid, role);
    if (names.empty()) continue;
    if (names.size() > 1 || names == values_in(grid, other) || names[0] == Value(others_name) ||
        names[0] == Value("seed"))
      throw BadInput(grid.axes.at(role).place + ": size and control each take one name of their own");
  }
  std::vector<const Setting*> labels;
  for (const auto& [name, place] : label_places(grid)) {
    const auto axis = grid.axes.find(name);
    try {
      check_label(name, axis != grid.axes.end() && axis->second.setting->is_text(), kind);
    } catch (const BadInput& problem) {
      throw BadInput(place + ": " + problem.what());
    }
    if (axis == grid.axes.end())
      throw BadInput(
          fmt::format("{0}: '{1}' is missing; list its values under 'data:', as in {1}: [1, 2]", place, name));
    labels.push_back(axis->second.setting);
  }
  return labels;
}

}  // namespace infodim
