#include "cli/parts/analysis_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/error.hpp"
#include "estimators/neural/evaluation.hpp"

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
  const bool is_map = key == "fix" || key == "where";
  json value = is_map ? json::object() : json::array();
  for (const std::string& item : split_at_commas(typed)) {
    const size_t equals = item.find('=');
    if (!is_map) {
      value.push_back(scalar(item));
    } else if (equals == std::string::npos) {
      throw BadInput(fmt::format("give NAME=VALUE, such as {}", key == "fix" ? "exponent=0" : "kz=64"));
    } else {
      value[boost::trim_copy(item.substr(0, equals))] = scalar(boost::trim_copy(item.substr(equals + 1)));
    }
  }
  return value.is_array() && value.size() == 1 ? value[0] : value;
}

/// The settings that name a task's files.
Values file_of(Values settings) {
  const std::string paths = text(settings, "path") + (settings.contains("y_path") ? text(settings, "y_path") : "");
  std::erase_if(settings, [&](const auto& setting) {
    return !setting.first.ends_with("path") && paths.find("{" + setting.first) == std::string::npos;
  });
  return settings;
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
  add("y", "RESULT", "the store's result to collapse (default: d_eff)");
  add("window", "LOW,HIGH", "the range of x to fit, as in --window=-3,3, or all");
  add("min-size", "L", "leave out smaller sizes");
  add("fix", "NAME=VALUE", "hold tc, nu or exponent at a value; for a store the exponent starts fixed at 0");
  add("free", "NAME", "fit a parameter that would be fixed");
  add("where", "NAME=VALUE", "use only the tasks with this setting");
  add("min-bits", "BITS", "a dimension counts only if mi_test_bits reaches this (default: 0.5)");
}

scaling::Options read_analysis_flags(const Arguments& arguments) {
  scaling::Options options;
  for (const char* flag : {"y", "window", "min-size", "fix", "free", "where", "min-bits", "against"}) {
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

Finished::Finished(const Table& table) {
  std::map<Values, Value> latest_content;
  size_t outdated = 0;
  for (size_t row = table.rows(); row-- > 0;) {
    Values settings = table.values(row, Role::setting);
    const auto content = settings.extract("content");
    if (content && latest_content.try_emplace(file_of(settings), content.mapped()).first->second != content.mapped()) {
      ++outdated;
    } else if (table.status[row] == Status::done) {
      trials.push_back({std::move(settings), table.record(row)});
    }
  }
  std::ranges::reverse(trials);
  if (outdated > 0)
    notes.push_back(fmt::format("{} tasks read earlier contents of their files, and are left out", outdated));
  if (!table.experiments.empty() && !table.experiments.back().analysis.empty()) {
    const json section = json::parse(table.experiments.back().analysis);
    for (const auto& [key, value] : section.items()) scaling::set_option(defaults, key, value);
  }
  const auto note = [&](Status status, const char* what) {
    if (const size_t count = table.count(status); count > 0) {
      notes.push_back(fmt::format("{} of the {} tasks {}", count, table.rows(), what));
    }
  };
  note(Status::pending, "have not finished; the same infodim run command resumes them");
  note(Status::failed, "failed and are left out; infodim status gives the reasons");
  note(Status::damaged, "have damaged rows and are left out; the same infodim run command computes them again");
  const auto cautions = std::ranges::count_if(
      trials, [](const scaling::FinishedTask& trial) { return trial.results.values.contains("mi_caution"); });
  if (cautions > 0) {
    notes.push_back(fmt::format("the information of {} tasks is in doubt; see mi_caution in infodim export", cautions));
  }
  const auto near_ceiling = std::ranges::count_if(trials, [](const scaling::FinishedTask& trial) {
    const Values& values = trial.results.values;
    return scaling::lookup(values, "mi_test_bits") >
           scaling::lookup(values, "mi_test_ceiling_bits") - ceiling_margin_bits;
  });
  if (near_ceiling > 0) {
    notes.push_back(
        fmt::format("{} tasks come within {} bits of the critic's ceiling, where the information reads low and the "
                    "dimension may be wrong either way",
                    near_ceiling, ceiling_margin_bits));
  }
}

scaling::FinishedTasks Finished::all() const {
  scaling::FinishedTasks pointers;
  pointers.reserve(trials.size());
  for (const scaling::FinishedTask& trial : trials) pointers.push_back(&trial);
  return pointers;
}

void check_result_name(const Table& table, const std::string& y) {
  Words names;
  for (const Column& column : table.columns) {
    if (column.role == Role::result && !column.is_text()) names.push_back(column.about.name);
  }
  if (std::ranges::find(names, y) != names.end()) return;
  throw BadInput(fmt::format("the store has no result '{}'; for --y, {}", y, suggest(y, names)));
}

}  // namespace infodim::cli
