// infodim collapse: the finite-size scaling of a store, or of anyone's table.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "cli/parts/analysis_input.hpp"
#include "cli/parts/drawing.hpp"
#include "cli/parts/header_flag.hpp"
#include "cli/parts/scaling_table.hpp"
#include "scaling/describe.hpp"
#include "scaling/refine/refine.hpp"
#include "store/reader.hpp"

namespace infodim::cli {
namespace {

using scaling::Analysis;
using scaling::Json;

using Analyses = std::vector<Analysis>;

void add_collapse_options(po::options_description& options) {
  add_analysis_flags(options);
  options.add_options()(
      "columns", po::value<std::string>()->value_name("L,T,y,error"),
      "a table's columns, by name or number from 1 (default: the first four); three if each seed has a row");
  add_header_flag(options);
  options.add_options()("output,o", po::value<std::string>()->value_name("DIR"),
                        "write the scaled points, the master curve and the figures there");
  add_style_flag(options);
  options.add_options()("json", "print one JSON object");
}

Analyses from_store(const std::string& path, const Arguments& arguments, const scaling::Options& flags) {
  for (const char* flag : {"columns", "header"}) {
    if (arguments.has(flag))
      throw BadInput(fmt::format("--{} is for a table, and {} is a store; choose its result with --y", flag, path));
  }
  const Table table = read_store(path);
  const report::FinishedStore finished(table);
  if (finished.trials.empty()) {
    throw BadInput(fmt::format("{}: none of its {} tasks is done; see infodim status", path, table.rows()));
  }
  const scaling::Options options = scaling::overlay(finished.defaults, flags);
  const std::string y =
      options.y.value_or(has_result(finished.all(), "d_eff") ? "d_eff" : default_result(finished.all()));
  check_result_name(table, y);

  // Labels tell a group from all the store's others, also from those that are not fitted.
  Analyses analyses;
  const scaling::FinishedTasks chosen = scaling::select(finished.all(), options.where);
  const std::set<const scaling::FinishedTask*> is_chosen(chosen.begin(), chosen.end());
  for (scaling::Group& group : scaling::scaling_groups(finished.all())) {
    std::erase_if(group.trials, [&](const scaling::FinishedTask* trial) { return !is_chosen.contains(trial); });
    if (!scaling::has_result(group.trials, y)) continue;
    Analysis& analysis = analyses.emplace_back(scaling::analyse_group(group, y, options));
    if (!analysis.collapse.collapses() || is_coarse(analysis.collapse.fit->points))
      analysis.next = refine_hint(path, y, flags.where);
    std::vector<std::string>& warnings = analysis.collapse.warnings;
    warnings.insert(warnings.end(), finished.notes.begin(), finished.notes.end());
  }
  if (analyses.empty()) {
    throw BadInput(fmt::format("{}: no finished task{} has {}; choose another result with --y", path,
                               options.where.empty() ? "" : " with " + describe(options.where), y));
  }
  return analyses;
}

void write_files(const Analyses& analyses, const Arguments& arguments, Output& output) {
  output.write("points.csv", scaling::points_csv(analyses));
  output.write("master.csv", scaling::master_csv(analyses));
  Json fits = Json::array();
  for (const Analysis& analysis : analyses) fits.push_back(scaling::for_drawing(analysis));
  draw({{"fits", fits}}, output, style_flag(arguments));
  output.commit();
  fmt::print(stderr, "The scaled points, the master curve and the figures are in {}\n", arguments.get("output"));
}

int collapse_main(const Arguments& arguments) {
  const std::string& path = arguments.files[0];
  const scaling::Options flags = read_analysis_flags(arguments);
  refuse_without(arguments, "style", "output");
  std::optional<Output> output;
  if (arguments.has("output"))
    output.emplace("collapse", arguments.get("output"), with_figures({"points.csv", "master.csv"}, {}),
                   inputs_of(arguments));
  const bool is_store = std::filesystem::is_regular_file(path) && is_hdf5(path);
  const Analyses analyses =
      is_store ? from_store(path, arguments, flags) : Analyses{analyse_table_file(path, arguments, flags)};

  if (std::ranges::all_of(analyses, &Analysis::refused)) {
    const Analysis& first = analyses.front();
    throw BadInput(fmt::format("{}: {}{}", path,
                               analyses.size() == 1 ? ""
                                                    : fmt::format("tasks that differ in a setting are never pooled, "
                                                                  "and none of the {} groups can be fitted. Where {}, ",
                                                                  analyses.size(), first.label),
                               first.collapse.reason + (first.next.empty() ? "" : ". " + first.next)));
  }
  if (output) write_files(analyses, arguments, *output);

  if (arguments.has("json")) {
    Json groups = Json::array();
    for (const Analysis& analysis : analyses) groups.push_back(scaling::as_json(analysis));
    fmt::print("{}", scaling::dump(groups.size() == 1 ? groups[0] : Json{{"groups", groups}}));
  } else {
    for (const Analysis& analysis : analyses)
      fmt::print("{}{}", &analysis == &analyses[0] ? "" : "\n", scaling::describe(analysis));
  }
  return exit_done;
}

}  // namespace

extern const Command collapse_command = {"collapse",
                                         "STORE|TABLE [options]",
                                         "Fit Tc and nu by finite-size scaling, with errors and a verdict.",
                                         1,
                                         1,
                                         add_collapse_options,
                                         collapse_main};

}  // namespace infodim::cli
