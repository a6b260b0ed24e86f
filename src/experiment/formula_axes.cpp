#include "experiment/formula_axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "experiment/catalogue.hpp"
#include "lattice/formula/formula.hpp"

namespace infodim {
namespace {

void set_axis(Grid& grid, const std::string& name, const std::string& typed, const std::string& place) {
  const Setting* setting = find_setting(name);
  grid.axes[name] = {setting, {parse_value(*setting, typed)}, 1, place};
}

void read_spins(const YAML::Node& node, const std::string& place, Grid& grid) {
  if (node.IsSequence() && node.size() == 1) return read_spins(node[0], place, grid);
  std::vector<std::string> words;
  if (node.IsScalar()) words.push_back(node.Scalar());
  for (const auto& item : node)
    words.push_back(node.IsMap() ? item.first.Scalar() + " " + item.second.Scalar() : item.Scalar());
  const std::string text = fmt::to_string(fmt::join(words, " "));
  const lattice::Spins checked(text);
  set_axis(grid, "spins", text, place);
}

void read_energy(const YAML::Node& node, const std::string& place, const YamlFile& file, Grid& grid) {
  if (!grid.axes.contains("spins"))
    throw BadSetting("spins", "'spins' is missing; add it under 'data:', as [-1, 1], {clock: 6} or {vector: 3}");
  const lattice::Spins spins(to_text(grid.axes.at("spins").values()[0]));
  std::vector<std::string> terms;
  grid.formula_names.clear();
  for (size_t i = 0; i < (node.IsSequence() ? node.size() : 1); ++i) {
    const YAML::Node item = node.IsSequence() ? node[i] : node;
    if (!item.IsScalar())
      throw BadSetting("formula", "energy takes a list of terms, each in quotes, as in [\"-J * s(0,0) * s(1,0)\"]");
    for (const std::string& text : lattice::terms_of(item.Scalar())) {
      try {
        if (lattice::Term(text, spins, {}).axes == 3 && !grid.axes.contains("axes")) set_axis(grid, "axes", "3", place);
      } catch (const BadSetting& problem) {
        throw file.error(item, problem.what());
      }
      for (const auto& [name, at] : lattice::names_in_formula(text))
        grid.formula_names.emplace(name, file.place(item) + ": " + lattice::formula_place(text, at));
      terms.push_back(text);
    }
  }
  set_axis(grid, "formula", fmt::to_string(fmt::join(terms, "; ")), place);
}

}  // namespace

bool read_formula_key(const std::string& name, const YAML::Node& key, const YAML::Node& node, const YamlFile& file,
                      Grid& grid) try {
  if (name == "spins") read_spins(node, file.place(key), grid);
  if (name == "energy" || name == "formula") read_energy(node, file.place(key), file, grid);
  return name == "spins" || name == "energy" || name == "formula";
} catch (const BadSetting& problem) {
  throw file.error(key, problem.what());
}

}  // namespace infodim
