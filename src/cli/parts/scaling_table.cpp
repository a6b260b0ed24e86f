#include "cli/parts/scaling_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <set>

#include "base/error.hpp"
#include "cli/parts/analysis_input.hpp"
#include "cli/parts/header_flag.hpp"
#include "files/delimited.hpp"
#include "scaling/rows.hpp"

namespace infodim::cli {
namespace {

using Names = std::vector<std::string>;
enum Part { size, control, value, error, seed };

bool suggests(const std::string& name, size_t role) {
  static const std::array<std::set<std::string>, 5> usual = {{{"l", "size"},
                                                              {"t", "temp", "temperature"},
                                                              {"y", "value", "mean"},
                                                              {"err", "error", "dy", "stderr", "sem"},
                                                              {"seed", "run", "trial", "replica", "rep", "repeat"}}};
  return usual[role].contains(boost::to_lower_copy(name));
}

/// The first four, or three if there are no more. A column of seeds is passed over, and then a fourth is taken only if
/// its name says that it is an error.
NumberTable read_default_columns(const std::string& path, Header header) {
  NumberTable table = read_delimited(path, {{}, 4, Missing::refused, header});
  if (std::ranges::any_of(table.names, [](const std::string& name) { return suggests(name, seed); })) {
    table = read_delimited(path, {{}, 5, Missing::allowed, header});
    Names wanted;
    for (size_t c = 0; c < table.columns.size(); ++c) {
      if (!suggests(table.names[c], seed) && (wanted.size() < 3 || suggests(table.names[c], error)))
        wanted.push_back(table.names[c].empty() ? std::to_string(table.columns[c]) : table.names[c]);
    }
    table = read_delimited(path, {wanted, 4, Missing::refused, header});
  }
  // Columns that nobody chose must not contradict their own names.
  for (size_t column = 0; column < table.names.size(); ++column) {
    for (const size_t role : {size, control, value, error}) {
      if (role == column || !suggests(table.names[column], role)) continue;
      throw BadInput(
          fmt::format("{}: the columns {} do not look like size, control, value and error; name those with --columns",
                      path, fmt::join(table.names, ", ")));
    }
  }
  return table;
}

std::set<size_t> passing_lines(const std::string& path, const scaling::Filter& filter, Header header) {
  Names names;
  for (const scaling::Clause& clause : filter) {
    if (std::ranges::count(names, clause.name) == 0) names.push_back(clause.name);
  }
  const NumberTable table = read_delimited(path, {names, SIZE_MAX, Missing::refused, header});
  const auto cell = [&](size_t row, const std::string& name) {
    return std::optional<Value>(table.at(row, std::ranges::find(names, name) - names.begin()));
  };
  std::set<size_t> lines;
  for (const size_t row : scaling::passing({table.lines.size(), cell, [&] { return names; }, "row"}, filter))
    lines.insert(table.lines[row]);
  return lines;
}

/// Rows of one point that share even their seed differ in some other setting, and must not pass for its scatter.
void refuse_mixed_series(const std::string& path, Header header, const std::vector<scaling::Row>& rows) {
  NumberTable seeds;
  try {
    seeds = read_delimited(path, {{"seed"}, 1, Missing::refused, header});
  } catch (const BadInput&) {
    return;  // A table need not number its seeds.
  }
  std::map<size_t, double> seed_on;
  for (size_t r = 0; r < seeds.lines.size(); ++r) seed_on[seeds.lines[r]] = seeds.values[r];
  std::map<std::array<double, 3>, size_t> first_line;
  for (const scaling::Row& row : rows) {
    const auto [first, is_new] = first_line.try_emplace({row.size, row.point.control, seed_on[row.line]}, row.line);
    if (is_new) continue;
    throw BadInput(
        fmt::format("lines {} and {} have the same size, control and seed, so the table seems to hold several series; "
                    "choose one with --where, or number the seeds apart",
                    first->second, row.line));
  }
}

}  // namespace

scaling::Analysis analyse_table_file(const std::string& path, const Arguments& arguments,
                                     const scaling::Options& options) {
  for (const char* flag : {"y", "min-bits"}) {
    if (arguments.has(flag))
      throw BadInput(fmt::format("--{} is for a store; for the table {}, use --columns", flag, path));
  }
  const Names wanted = arguments.has("columns") ? split_at_commas(arguments.get("columns")) : Names();
  if (arguments.has("columns") &&
      (std::set(wanted.begin(), wanted.end()).size() != wanted.size() || wanted.size() < 3 || wanted.size() > 4)) {
    throw BadInput(
        fmt::format("--columns {}: name four different columns: size, control, value and error; or three, if "
                    "each seed has a row",
                    arguments.get("columns")));
  }
  const Header header = header_flag(arguments);
  const NumberTable table =
      wanted.empty() ? read_default_columns(path, header) : read_delimited(path, {wanted, 4, Missing::refused, header});
  print_notes(table.notes);
  const std::set<size_t> lines =
      options.where.empty() ? std::set<size_t>() : passing_lines(path, options.where, header);
  try {
    if (table.columns.size() < 3) {
      throw BadInput(
          fmt::format("there are {} columns, but a collapse needs four: size, control, value and error; or "
                      "three, with a row for each seed",
                      table.columns.size()));
    }
    const bool has_errors = table.columns.size() > 3;
    std::vector<scaling::Row> rows;
    for (size_t r = 0; r < table.lines.size(); ++r) {
      if (!options.where.empty() && !lines.contains(table.lines[r])) continue;
      rows.push_back({table.lines[r],
                      table.at(r, size),
                      {table.at(r, control), table.at(r, value), has_errors ? table.at(r, error) : 0}});
    }
    const auto name = [&](size_t c, const std::string& otherwise) {
      return table.names[c].empty() ? otherwise : table.names[c];
    };
    const auto column = [&](size_t c) { return name(c, fmt::format("column {}", table.columns[c])); };
    fmt::print(stderr, "Read {} rows: size = {}, control = {}, value = {}, {}\n", rows.size(), column(size),
               column(control), column(value),
               has_errors ? "error = " + column(error) : "and errors from the rows that repeat a point");

    Names warnings;
    if (!has_errors) refuse_mixed_series(path, header, rows);
    const scaling::Curves curves =
        has_errors ? curves_from_rows(std::move(rows), warnings) : curves_from_seeds(rows, warnings);
    scaling::Analysis analysis = analyse_table(curves, name(value, "y"), options);
    analysis.size = name(size, "L");
    analysis.control = name(control, "T");
    analysis.collapse.warnings.insert(analysis.collapse.warnings.begin(), warnings.begin(), warnings.end());
    return analysis;
  } catch (const BadInput& problem) {
    throw BadInput(fmt::format("{}: {}", path, problem.what()));
  }
}

}  // namespace infodim::cli
