#include "experiment/axis.hpp"

#include <fmt/format.h>

#include <cmath>
#include <unordered_set>

#include "experiment/catalogue.hpp"
#include "experiment/yaml_file.hpp"

namespace infodim {
namespace {

int decimal_places(double value) {
  int places = 0;
  while (places < 40 && parse_number(fmt::format("{:.{}f}", value, places)) != value) ++places;
  return places;
}

/// Whether a list reads like [2,25, 2,3]: whole numbers, with spaces after just some of its commas.
bool has_decimal_commas(const YAML::Node& list) {
  int tight = 0, spaced = 0, previous_end = -1;
  for (const YAML::Node& item : list) {
    if (!item.IsScalar() || item.Scalar().find_first_not_of("0123456789") != std::string::npos) return false;
    if (previous_end >= 0) ++(item.Mark().pos == previous_end + 1 ? tight : spaced);
    previous_end = item.Mark().pos + static_cast<int>(item.Scalar().size());
  }
  return tight > 0 && spaced > 0;
}

Value parsed(const Setting& setting, const std::string& typed, const std::string& place) try {
  return parse_for_any_task(setting, typed);
} catch (const BadSetting& problem) {
  throw BadInput(place + ": " + problem.what());
}

class AxisReader {
 public:
  AxisReader(const Setting& setting, const YAML::Node& key, const YamlFile& file)
      : axis{.setting = &setting, .place = file.place(key)}, setting_(setting), file_(file) {}

  /// An empty node has no place of its own, so messages about it point at `parent`.
  void read(const YAML::Node& node, const YAML::Node& parent) {
    if (node.IsScalar()) return add(parsed(setting_, node.Scalar(), file_.place(node)), 1, node);
    if (node.IsMap()) return read_range(node);
    if (node.size() == 0) {
      throw file_.error(parent, fmt::format("{} has an empty value; give {}", setting_.name, allowed_values(setting_)));
    }
    if (setting_.type == Setting::Type::real && has_decimal_commas(node)) {
      throw file_.error(node, fmt::format("the list for {} seems to have decimal commas; write decimal points, and a "
                                          "space after every comma",
                                          setting_.name));
    }
    for (const YAML::Node& item : node) read(item, node);
  }

  void add_range(double from, double to, double step, const YAML::Node& node) {
    const double count = std::floor((to - from) / step + 1e-9) + 1;
    add(Axis::Range{from, step, count, file_.place(node)}, count, node);
  }

  Axis axis;

 private:
  void add(std::variant<Value, Axis::Range> item, double count, const YAML::Node& node) {
    axis.items.push_back(std::move(item));
    axis.count += count;
    if (axis.count <= most_tasks) return;
    throw file_.error(node, fmt::format("{} has {:.0f} values, past the limit of 10 million tasks; give fewer",
                                        setting_.name, axis.count));
  }

  void read_range(const YAML::Node& node) {
    const auto refuse = [&](const std::string& why) {
      return file_.error(node,
                         fmt::format("{}: {}; write a range as {{from: 2.0, to: 2.5, step: 0.1}}", setting_.name, why));
    };
    if (setting_.is_text()) {
      const char* remedy = setting_.type == Setting::Type::text ? "if it has braces, put in quotes" : "choose from";
      throw file_.error(node, fmt::format("{} takes no range; {} {}", setting_.name, remedy, allowed_values(setting_)));
    }
    for (const auto& pair : node) {
      const std::string& key = pair.first.Scalar();
      if (key != "from" && key != "to" && key != "step") throw refuse(fmt::format("a range has no '{:.80}'", key));
    }
    const auto part = [&](const char* key) {
      if (!node[key]) throw refuse(fmt::format("the range lacks '{}'", key));
      if (const auto value = parse_number(node[key].Scalar())) return *value;
      throw refuse(fmt::format("'{}' cannot be '{:.80}'", key, node[key].Scalar()));
    };
    const double from = part("from"), to = part("to");
    const double step = !node["step"] && setting_.type == Setting::Type::integer ? 1 : part("step");
    if (step == 0 || (to - from) / step < 0) {
      throw refuse(fmt::format("a step of {} never leads from {} to {}", step, from, to));
    }
    add_range(from, to, step, node);
  }

  const Setting& setting_;
  const YamlFile& file_;
};

}  // namespace

std::vector<Value> Axis::values() const {
  std::vector<Value> all;
  std::unordered_set<Value> seen;
  const auto add = [&](const Value& value) {
    if (seen.insert(value).second) all.push_back(value);
  };
  for (const auto& item : items) {
    if (const Value* value = std::get_if<Value>(&item)) {
      add(*value);
      continue;
    }
    const Range& range = std::get<Range>(item);
    // Rounding to the decimals that were typed makes 2.0 + 3 * 0.1 the same number as 2.3.
    const int places = std::max(decimal_places(range.from), decimal_places(range.step));
    for (int i = 0; i < range.count; ++i) {
      add(parsed(*setting, fmt::format("{:.{}f}", range.from + i * range.step, places), range.place));
    }
  }
  return all;
}

Axis read_axis(const Setting& setting, const YAML::Node& key, const YAML::Node& node, const YamlFile& file) {
  AxisReader reader(setting, key, file);
  reader.read(node, key);
  return std::move(reader.axis);
}

Axis read_seeds(const YAML::Node& key, const YAML::Node& node, const YamlFile& file) {
  if (!node.IsScalar()) return read_axis(seed_setting(), key, node, file);
  const double count = parse_number(node.Scalar()).value_or(0);
  if (count < 1 || count != std::floor(count)) {
    throw file.error(node, fmt::format("seeds cannot be '{:.80}'; give how many, such as 10, or a list, such as [0]",
                                       node.Scalar()));
  }
  AxisReader reader(seed_setting(), key, file);
  reader.add_range(0, count - 1, 1, node);
  return std::move(reader.axis);
}

}  // namespace infodim
