// infodim collapse: the finite-size scaling of a store, or of anyone's table.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "cli/parts/analysis_input.hpp"
#include "cli/parts/drawing.hpp"
#include "cli/parts/header_flag.hpp"
#include "files/delimited.hpp"
#include "scaling/describe.hpp"
#include "scaling/rows.hpp"
#include "store/reader.hpp"

namespace infodim::cli {
namespace {

using scaling::Analysis;
using scaling::Json;

struct Outcome {
  std::vector<Analysis> analyses;
  std::string control = "T";
};

void add_options(po::options_description& options) {
  add_analysis_flags(options);
  options.add_options()("columns", po::value<std::string>()->value_name("L,T,y,error"),
                        "a table's columns, by name or number from 1 (default: the first four)");
  add_header_flag(options);
  options.add_options()("output,o", po::value<std::string>()->value_name("DIR"),
                        "write the scaled points, the master curve and the figures there");
  options.add_options()("json", "print one JSON object");
}

/// Columns that nobody chose must not contradict their own names.
void check_order(const NumberTable& table) {
  const std::array<std::set<std::string>, 4> usual = {
      {{"l", "size"}, {"t", "temp", "temperature"}, {"y", "value", "mean"}, {"err", "error", "dy", "stderr", "sem"}}};
  for (size_t column = 0; column < 4; ++column) {
    for (size_t role = 0; role < 4; ++role) {
      if (role == column || !usual[role].contains(boost::to_lower_copy(table.names[column]))) continue;
      throw BadInput(
          fmt::format("the columns {} do not look like size, control, value and error; name those with --columns",
                      fmt::join(table.names, ", ")));
    }
  }
}

Outcome from_table(const std::string& path, const Arguments& arguments, const scaling::Options& options) {
  for (const char* flag : {"y", "where", "min-bits"}) {
    if (arguments.has(flag))
      throw BadInput(fmt::format("--{} is for a store; for the table {}, use --columns", flag, path));
  }
  std::vector<std::string> wanted;
  if (arguments.has("columns")) {
    wanted = split_at_commas(arguments.get("columns"));
    if (std::set(wanted.begin(), wanted.end()).size() != 4 || wanted.size() != 4) {
      throw BadInput(fmt::format("--columns {}: name four different columns: size, control, value and error",
                                 arguments.get("columns")));
    }
  }
  const NumberTable table = read_delimited(path, {wanted, 4, Missing::refused, header_flag(arguments)});
  print_notes(table.notes);
  try {
    if (table.columns.size() < 4) {
      throw BadInput(fmt::format("there are {} columns, but a collapse needs four: size, control, value and error",
                                 table.columns.size()));
    }
    if (wanted.empty()) check_order(table);
    std::vector<scaling::Row> rows;
    rows.reserve(table.lines.size());
    for (size_t r = 0; r < table.lines.size(); ++r) {
      rows.push_back({table.lines[r], table.at(r, 0), {table.at(r, 1), table.at(r, 2), table.at(r, 3)}});
    }
    const auto name = [&](size_t c, const std::string& otherwise) {
      return table.names[c].empty() ? otherwise : table.names[c];
    };
    const auto column = [&](size_t c) { return name(c, fmt::format("column {}", table.columns[c])); };
    fmt::print(stderr, "Read {} rows: size = {}, control = {}, value = {}, error = {}\n", rows.size(), column(0),
               column(1), column(2), column(3));

    std::vector<std::string> warnings;
    Analysis analysis =
        scaling::analyse_table(scaling::curves_from_rows(std::move(rows), warnings), name(2, "y"), options);
    analysis.collapse.warnings.insert(analysis.collapse.warnings.begin(), warnings.begin(), warnings.end());
    return {{analysis}, name(1, "T")};
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: {}", path, error.what()));
  }
}

Outcome from_store(const std::string& path, const Arguments& arguments, const scaling::Options& flags) {
  if (arguments.has("columns"))
    throw BadInput(fmt::format("--columns is for a table; for the store {}, use --y", path));
  const Table table = read_store(path);
  const report::FinishedStore finished(table);
  if (finished.trials.empty()) {
    throw BadInput(fmt::format("{}: none of its {} tasks is done; see infodim status", path, table.rows()));
  }
  const scaling::Options options = scaling::overlay(finished.defaults, flags);
  const std::string y = options.y.value_or("d_eff");
  check_result_name(table, y);

  // Labels tell a group from all the store's others, also from those that are not fitted.
  Outcome outcome;
  const scaling::FinishedTasks chosen = scaling::select(finished.all(), options.where);
  const std::set<const scaling::FinishedTask*> is_chosen(chosen.begin(), chosen.end());
  for (scaling::Group& group : scaling::scaling_groups(finished.all())) {
    std::erase_if(group.trials, [&](const scaling::FinishedTask* trial) { return !is_chosen.contains(trial); });
    if (!scaling::has_result(group.trials, y)) continue;
    std::vector<std::string>& warnings =
        outcome.analyses.emplace_back(scaling::analyse_group(group, y, options)).collapse.warnings;
    warnings.insert(warnings.end(), finished.notes.begin(), finished.notes.end());
  }
  if (outcome.analyses.empty()) {
    throw BadInput(fmt::format("{}: no finished task{} has {}; choose another result with --y", path,
                               options.where.empty() ? "" : " with " + describe(options.where), y));
  }
  return outcome;
}

void write_files(const Outcome& outcome, const std::filesystem::path& folder) {
  make_output_folder(folder);
  write_text(folder / "points.csv", scaling::points_csv(outcome.analyses));
  write_text(folder / "master.csv", scaling::master_csv(outcome.analyses));
  Json fits = Json::array();
  for (const Analysis& analysis : outcome.analyses) {
    fits.push_back(scaling::for_drawing(analysis));
    fits.back()["control"] = outcome.control;
  }
  draw({{"fits", fits}}, folder);
  fmt::print(stderr, "The scaled points, the master curve and the figures are in {}\n", folder.string());
}

int run(const Arguments& arguments) {
  const std::string& path = arguments.files[0];
  const scaling::Options flags = read_analysis_flags(arguments);
  const bool is_store = std::filesystem::is_regular_file(path) && is_hdf5(path);
  const Outcome outcome = is_store ? from_store(path, arguments, flags) : from_table(path, arguments, flags);
  const std::vector<Analysis>& analyses = outcome.analyses;
  if (std::ranges::all_of(analyses, &Analysis::refused)) {
    const Analysis& first = analyses.front();
    throw BadInput(fmt::format("{}: {}{}", path,
                               analyses.size() == 1 ? ""
                                                    : fmt::format("tasks that differ in a setting are never pooled, "
                                                                  "and none of the {} groups can be fitted. Where {}, ",
                                                                  analyses.size(), first.label),
                               first.collapse.reason));
  }
  if (arguments.has("output")) write_files(outcome, arguments.get("output"));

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
                                         add_options,
                                         run};

}  // namespace infodim::cli
