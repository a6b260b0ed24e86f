#include "cli/parts/analysis_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/error.hpp"
#include "cli/parts/row_filter.hpp"
#include "cli/parts/shell.hpp"

namespace infodim::cli {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

json scalar(const std::string& typed) {
  const std::optional<double> number = parse_number(typed);
  return number ? json(*number) : json(typed);
}

/// The value that the experiment file would hold for this flag's text.
json as_in_file(const std::string& key, const std::string& typed) {
  if (key == "y") return typed;
  const bool is_map = key == "fix";
  json value = is_map ? json::object() : json::array();
  for (const std::string& item : split_at_commas(typed)) {
    const size_t equals = item.find('=');
    if (!is_map) {
      value.push_back(scalar(item));
    } else if (equals == std::string::npos) {
      throw BadInput("give NAME=VALUE, such as exponent=0");
    } else {
      value[boost::trim_copy(item.substr(0, equals))] = scalar(boost::trim_copy(item.substr(equals + 1)));
    }
  }
  return value.is_array() && value.size() == 1 ? value[0] : value;
}

}  // namespace

std::vector<std::string> split_at_commas(const std::string& list) {
  Words items;
  for (const auto item : std::views::split(list, ','))
    items.push_back(boost::trim_copy(std::string(item.begin(), item.end())));
  return items;
}

void add_analysis_flags(po::options_description& options) {
  const auto add = [&](const char* name, const char* value, const char* help) {
    options.add_options()(name, po::value<Words>()->value_name(value), help);
  };
  add("y", "RESULT", "the store's result to collapse (default: d_eff, or else delta_1 or binder)");
  add("window", "LOW,HIGH", "the range of x to fit, as in --window=-3,3, or all");
  add("min-size", "L", "leave out smaller sizes");
  add("fix", "NAME=VALUE", "hold tc, nu, exponent or omega at a value; for a store the exponent starts fixed at 0");
  add("free", "NAME", "fit a parameter that would be fixed");
  add_filter_flag(options, "where", "use only");
  add("min-bits", "BITS", "a dimension counts only where the seeds' mean mi_test_bits reaches this (default: 0.5)");
  options.add_options()("correction", "fit a correction to scaling, L^(-omega) G(x), beside F(x)");
}

scaling::Options read_analysis_flags(const Arguments& arguments) {
  scaling::Options options{.where = filter_flag(arguments)};
  if (arguments.has("correction")) options.correction = true;
  for (const char* flag : {"y", "window", "min-size", "fix", "free", "min-bits", "against"}) {
    if (!arguments.has(flag)) continue;
    std::string key = flag;
    std::ranges::replace(key, '-', '_');
    for (const std::string& typed : arguments.get<Words>(flag)) {
      try {
        scaling::set_option(options, key, as_in_file(key, typed));
      } catch (const BadInput& error) {
        throw BadInput(fmt::format("--{} {}: {}", flag, typed, error.what()));
      }
    }
  }
  return options;
}

std::string refine_hint(const std::string& store, const std::string& y, const scaling::Filter& where) {
  return fmt::format("To bracket Tc and choose the next points: infodim refine {} --y {}{} -o next.yaml",
                     shell_word(store), y, where.empty() ? "" : " --where " + shell_word(describe(where)));
}

void check_result_name(const Table& table, const std::string& y) {
  Words names;
  for (const Column& column : table.columns) {
    if (column.role == Role::result && !column.is_text()) names.push_back(column.about.name);
  }
  if (const Column* column = table.find(y); column && column->about.kind == Quantity::Kind::count)
    throw BadInput(fmt::format("{} is a whole number, whose mean over seeds has no scaling form; use --y d_eff", y));
  if (std::ranges::find(names, y) != names.end()) return;
  throw BadInput(fmt::format("the store has no result '{}'; for --y, {}", y, suggest(y, names)));
}

}  // namespace infodim::cli
