// infodim report: one page with the answer and every figure.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "cli/parts/analysis_input.hpp"
#include "cli/parts/drawing.hpp"
#include "report/findings.hpp"
#include "store/reader.hpp"

namespace infodim::cli {
namespace {

using scaling::Json;

constexpr size_t most_failures = 50;

void add_report_options(po::options_description& options) {
  options.add_options()("output,o", po::value<std::string>()->value_name("DIR")->required(),
                        "where to write index.html, and each figure as PDF and PNG");
  add_analysis_flags(options);
  options.add_options()("against", po::value<std::vector<std::string>>()->value_name("NAMES"),
                        "draw the sweeps over these settings only");
  add_style_flag(options);
  options.add_options()("no-figures", "write only bundle.json, which holds every number");
  options.add_options()("json", "print one JSON object, with the page's path");
}

/// Each is named by the settings in which the store's tasks differ.
Json failures_of(const Table& table) {
  std::map<std::string, std::set<Value>> seen;
  for (size_t row = 0; row < table.rows(); ++row) {
    for (const auto& [name, value] : table.values(row, Role::setting)) seen[name].insert(value);
  }
  Json failures = Json::array();
  for (size_t row = 0; row < table.rows() && failures.size() < most_failures; ++row) {
    if (table.status[row] != Status::failed) continue;
    Values settings = table.values(row, Role::setting);
    std::erase_if(settings,
                  [&](const auto& setting) { return setting.first != "seed" && seen[setting.first].size() < 2; });
    failures.push_back(
        {{"task", to_text(settings)}, {"reason", to_text(table.values(row, Role::provenance)["reason"])}});
  }
  return failures;
}

Json provenance_of(const report::FinishedStore& finished) {
  Json provenance;
  for (const char* name : {"version", "commit", "device"}) {
    std::set<std::string> seen;
    for (const scaling::FinishedTask& trial : finished.trials) {
      const Values& values = trial.results.values;
      if (const auto found = values.find(name); found != values.end()) seen.insert(to_text(found->second));
    }
    provenance[name] = seen;
  }
  return provenance;
}

int report_main(const Arguments& arguments) {
  const std::filesystem::path store = arguments.files[0], folder = arguments.get("output");
  const scaling::Options flags = read_analysis_flags(arguments);
  const Table table = read_store(store);
  if (flags.y) check_result_name(table, *flags.y);
  const report::FinishedStore finished(table);
  const scaling::FinishedTasks shown = scaling::select(finished.all(), flags.where);
  const bool has_figures = !arguments.has("no-figures");
  Output output("report", folder, with_figures(has_figures ? Output::Names{"index.html"} : Output::Names(), {}),
                inputs_of(arguments));

  Json bundle = report::findings(shown, finished.all(), scaling::overlay(finished.defaults, flags));
  for (const std::string& note : finished.notes) bundle["notes"].push_back(note);
  if (!bundle["fits"].empty() && bundle["headline"]["collapsing"] == 0)
    bundle["fits"][0]["next"] = refine_hint(store.filename(), bundle["fits"][0]["y"], flags.where);
  if (!flags.where.empty()) bundle["notes"].push_back("only the tasks with " + describe(flags.where) + " are shown");
  Json experiments = Json::array();
  for (const ExperimentText& experiment : table.experiments) {
    experiments.push_back({{"name", experiment.name}, {"text", experiment.text}, {"overrides", experiment.overrides}});
  }
  const bool is_named = !table.experiments.empty() && !table.experiments.back().name.empty();
  bundle.update({
      {"title", is_named ? table.experiments.back().name : store.stem().string()},
      {"store", store.filename().string()},
      {"tasks",
       {{"total", table.rows()}, {"done", table.count(Status::done)}, {"failed", table.count(Status::failed)}}},
      {"failures", failures_of(table)},
      {"provenance", provenance_of(finished)},
      {"experiments", experiments},
  });
  for (const Json& note : bundle["notes"]) fmt::print(stderr, "Note: {}.\n", note.get<std::string>());
  has_figures ? draw(bundle, output, style_flag(arguments)) : output.write("bundle.json", scaling::dump(bundle));
  output.commit();
  if (!has_figures) return exit_done;

  const std::string page = (folder / "index.html").string();
  fmt::print("{}", arguments.has("json") ? scaling::dump({{"report", page}}) : fmt::format("The report is {}\n", page));
  return exit_done;
}

}  // namespace

extern const Command report_command = {
    "report",   "STORE -o DIR [options]", "Write one page with the answer and every figure.", 1, 1, add_report_options,
    report_main};

}  // namespace infodim::cli
