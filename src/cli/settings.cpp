// infodim settings: the reference page, generated from the declarations. docs/settings.md is a copy.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "experiment/catalogue.hpp"

namespace infodim::cli {
namespace {

void print_settings(const std::vector<Setting>& settings) {
  if (settings.empty()) return;
  fmt::print("\n| Setting | Section | Default | Values | Meaning |\n|---|---|---|---|---|\n");
  for (const Setting& setting : settings) {
    const std::string conditions = describe_conditions(setting);
    fmt::print("| `{}` | {} | {} | {} | {}{} |\n", setting.name, setting.section,
               setting.fallback   ? to_text(*setting.fallback)
               : setting.optional ? "none"
                                  : "required",
               allowed_values(setting), setting.help, conditions.empty() ? "" : " Only " + conditions + ".");
  }
}

void print_defaults(const Values& defaults) {
  if (!defaults.empty()) fmt::print("\nIt has its own defaults: `{}`.\n", to_text(defaults));
}

void print_quantities(const char* kind, const std::vector<Quantity>& quantities) {
  if (quantities.empty()) return;
  fmt::print("\n| {} | Unit | Meaning |\n|---|---|---|\n", kind);
  for (const Quantity& about : quantities) fmt::print("| `{}` | {} | {} |\n", about.name, about.unit, about.help);
}

void print_ignored(const Method& method) {
  std::set<std::string> ignored(method.ignores.begin(), method.ignores.end());
  for (const Source& source : sources()) {
    if (!method.uses_views) ignored.insert(source.view_settings.begin(), source.view_settings.end());
  }
  if (!ignored.empty()) fmt::print("\nThese settings do not apply: `{}`.\n", fmt::join(ignored, "`, `"));
}

int run(const Arguments& /*arguments*/) {
  fmt::print("# Settings and columns\n\n`infodim settings` prints this page.\n");
  print_settings({*find_setting("source"), *find_setting("method")});
  for (const Source& source : sources()) {
    fmt::print("\n## source: {}\n\n{}\n", source.name, source.help);
    print_defaults(source.defaults);
    print_settings(source.settings);
    print_quantities("Column", source.observables);
  }
  for (const Method& method : methods()) {
    fmt::print("\n## method: {}\n\n{}\n", method.name, method.help);
    print_ignored(method);
    print_defaults(method.defaults);
    print_settings(method.settings);
    print_quantities("Column", method.results);
    print_quantities("Series", method.series);
  }
  fmt::print("\n## Every task\n");
  print_quantities("Column", provenance_columns());
  return exit_done;
}

}  // namespace

extern const Command settings_command = {
    "settings", "", "List every setting of an experiment, and every column of a store.",
    0,          0,  [](po::options_description&) {},
    run};

}  // namespace infodim::cli
