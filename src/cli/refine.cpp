// infodim refine: brackets Tc from what a store holds, and writes the next experiment for it.
#include "scaling/refine/refine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "cli/parts/analysis_input.hpp"
#include "cli/parts/flags.hpp"
#include "cli/parts/output.hpp"
#include "cli/parts/shell.hpp"
#include "report/next_experiment.hpp"
#include "scaling/describe.hpp"
#include "scaling/exponents/exponents.hpp"
#include "scaling/output.hpp"
#include "store/reader.hpp"

namespace infodim::cli {
namespace {

using namespace scaling;

struct Step {
  Refinement found;
  std::vector<report::NextGrid> grids;
  size_t tasks = 0;
  double core_seconds = 0;
};

void add_refine_options(po::options_description& options) {
  options.add_options()("output,o", takes("NEXT.yaml"),
                        "the experiment to write; without it, the plan is only printed");
  add_analysis_flags(options);
  options.add_options()                                                                                //
      ("sizes", takes("L,..."), "the sizes to measure, new ones too; by default those of the store")   //
      ("tasks", takes("N"), "for each group; by default enough to halve the statistical error of Tc")  //
      ("json", "print one JSON object");
}

std::vector<double> sizes_flag(const Arguments& arguments) {
  const Setting flag{.name = "--sizes", .type = Setting::Type::integer, .low = 1, .high = 1e9};
  std::vector<double> sizes;
  if (!arguments.has("sizes")) return sizes;
  for (const std::string& typed : split_at_commas(arguments.get("sizes")))
    sizes.push_back(std::get<double>(parse_value(flag, typed)));
  return sizes;
}

std::vector<Step> steps_for(const report::FinishedStore& finished, const FinishedTasks& chosen, const Options& options,
                            const Arguments& arguments) {
  const std::vector<double> sizes = sizes_flag(arguments);
  const auto tasks =
      arguments.has("tasks") ? std::optional<size_t>(whole_flag(arguments, "tasks", 1, 1'000'000, 0)) : std::nullopt;
  std::vector<Step> steps;
  const std::vector<Group> groups = options.y == "delta_1" ? mode_groups(chosen) : scaling_groups(chosen);
  for (const Group& group : groups) {
    try {
      Step& step = steps.emplace_back(refine(group, options, sizes, tasks));
      step.grids = report::next_grids(step.found, finished.all());
      for (const report::NextGrid& grid : step.grids) {
        step.tasks += grid.controls.size() * static_cast<size_t>(grid.seeds);
        step.core_seconds += grid.core_seconds;
      }
      std::vector<std::string>& warnings = step.found.warnings;
      if (const std::string warning = training_warning(group.trials); !warning.empty()) warnings.push_back(warning);
      if (group.settings.contains("path"))
        warnings.emplace_back("these tasks read files that you must first simulate, which the cost leaves out");
      warnings.insert(warnings.end(), finished.notes.begin(), finished.notes.end());
    } catch (const BadInput& error) {
      if (steps.empty() && &group == &groups.back()) throw;
      fmt::print(stderr, "Warning: where {}, {}.\n", group.label, error.what());
    }
  }
  return steps;
}

/// It keeps the store's analysis section, so that `collapse` then fits what the design was made for.
std::string experiment_text(const std::vector<Step>& steps, const ExperimentText& latest, const Options& options) {
  Json analysis = latest.analysis.empty() ? Json::object() : Json::parse(latest.analysis);
  const Window window = options.window.value_or(Window());
  analysis.update({{"y", options.y.value_or("")}, {"window", {window.low, window.high}}});
  if (options.freed[exponent] && !analysis.contains("free") && !analysis.contains("fix"))
    analysis["free"] = {"exponent"};
  const auto spelt = [](const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); };
  std::string text = fmt::format("# Written by infodim refine. Run it into the same store.\nname: {}\nanalysis:\n",
                                 spelt(latest.name));
  for (const auto& [key, value] : analysis.items())
    text += fmt::format("  {}: {}\n", key,
                        key == "window" ? fmt::format("[{}, {}]", window.low, window.high) : spelt(value));
  for (const Step& step : steps) {
    for (const report::NextGrid& grid : step.grids) text += report::as_document(grid);
  }
  return text;
}

Json step_json(const Step& step) {
  const auto& [group, analysis, fitted, bracket, design, warnings] = step.found;
  Json grids = Json::array();
  for (const report::NextGrid& grid : step.grids) {
    grids.push_back(
        {{"size", grid.size}, {"controls", grid.controls}, {"first_seed", grid.first_seed}, {"seeds", grid.seeds}});
  }
  return {{"y", analysis.y},
          {"settings", as_json(group.settings)},
          {"label", group.label},
          {"bracket", {bracket.low, bracket.high}},
          {"look", bracket.look.empty() ? Json() : Json(bracket.look)},
          {"fitted", fitted},
          {"tc", as_json(fitted ? analysis.collapse.parameters[tc] : Fitted())},
          {"nu", as_json(fitted ? analysis.collapse.parameters[nu] : Fitted())},
          {"expected_error", design.expected_error},
          {"next", grids},
          {"tasks", step.tasks},
          {"core_seconds", step.core_seconds},
          {"warnings", warnings}};
}

std::string step_text(const Step& step) {
  const auto& [group, analysis, fitted, bracket, design, warnings] = step.found;
  std::string text = fmt::format("From {}{}, Tc {} between {:.5g} and {:.5g}.\n", analysis.y,
                                 group.label.empty() ? "" : " where " + group.label,
                                 bracket.look.empty() ? "lies" : "is sought", bracket.low, bracket.high);
  if (fitted) {
    text += fmt::format(
        "  The collapse over {} gives {}.\n  The next tasks should bring the statistical error to {:.2g}.\n",
        describe(analysis.collapse.window), describe(analysis.collapse.parameters[tc]), design.expected_error);
  } else if (!bracket.look.empty()) {
    text += fmt::format("  The data do not bound it on {}, so the next tasks look {}.\n",
                        bracket.look == "wider" ? "either side" : "one side", bracket.look);
  } else {
    text += "  The grid does not yet allow a collapse, so the next tasks scan that range.\n";
  }
  std::map<double, std::vector<Batch>> by_size;
  for (const Batch& batch : design.batches) by_size[batch.size].push_back(batch);
  for (const auto& [size, own] : by_size) {
    const auto [fewest, most] = std::ranges::minmax(own, {}, &Batch::seeds);
    text += fmt::format("  {} = {:<5} {} values of {} from {} to {}, with {}{} new seeds each\n", analysis.size, size,
                        own.size(), analysis.control, own.front().control, own.back().control, fewest.seeds,
                        most.seeds > fewest.seeds ? fmt::format(" to {}", most.seeds) : "");
  }
  for (const std::string& warning : warnings) text += "  Warning: " + warning + ".\n";
  return text;
}

int refine_main(const Arguments& arguments) {
  const std::string &store = arguments.files[0], output = arguments.has("output") ? arguments.get("output") : "";
  const Options flags = read_analysis_flags(arguments);
  std::optional<OutputFile> next;
  if (!output.empty()) next.emplace("refine", output, inputs_of(arguments));
  const Table table = read_store(store);
  const report::FinishedStore finished(table);
  Options options = overlay(finished.defaults, flags);
  FinishedTasks chosen = select(finished.all(), options.where);
  std::erase_if(chosen, [](const FinishedTask* trial) { return std::isnan(trial->size() + trial->control()); });
  if (chosen.empty()) {
    throw BadInput(
        fmt::format("{}: no finished task has a size and a control, such as L and T; see infodim status", store));
  }
  const std::string y = options.y.value_or(default_result(chosen));
  check_result_name(table, y);
  std::erase_if(chosen, [&](const FinishedTask* trial) { return trial->about(y).name != y; });
  if (chosen.empty()) throw BadInput(fmt::format("{}: no such task has {}; choose another result with --y", store, y));
  options.y = y;
  options = refining(options, chosen[0]->about(y));

  const std::vector<Step> steps = steps_for(finished, chosen, options, arguments);
  size_t tasks = 0;
  double core_seconds = 0;
  Json groups = Json::array();
  for (const Step& step : steps) {
    tasks += step.tasks;
    core_seconds += step.core_seconds;
    groups.push_back(step_json(step));
  }
  if (tasks == 0) {
    throw BadInput(
        fmt::format("{}: no task would help, since every window is full; raise --tasks, add a size with "
                    "--sizes, or for files put {{seed}} or more digits in the path",
                    store));
  }
  if (next) {
    next->open() << experiment_text(steps, table.experiments.back(), options);
    next->commit();
  }

  std::FILE* to = arguments.has("json") ? stderr : stdout;
  if (arguments.has("json")) {
    fmt::print("{}",
               dump(groups.size() == 1 ? groups[0]
                                       : Json{{"groups", groups}, {"tasks", tasks}, {"core_seconds", core_seconds}}));
  } else {
    for (const Step& step : steps) fmt::print("{}", step_text(step));
  }
  fmt::print(to, "Cost: {} tasks, about {} at the stored tasks' pace, on one core.\n", tasks,
             readable_duration(core_seconds));
  if (output.empty()) {
    fmt::print(to, "Add -o next.yaml to write them as an experiment.\n");
  } else {
    fmt::print(to, "Next: infodim run {} -o {}\n", shell_word(output), shell_word(store));
  }
  return exit_done;
}

}  // namespace

extern const Command refine_command = {"refine",
                                       "STORE -o NEXT.yaml [options]",
                                       "Bracket Tc, and write the experiment that best narrows it.",
                                       1,
                                       1,
                                       add_refine_options,
                                       refine_main};

}  // namespace infodim::cli
