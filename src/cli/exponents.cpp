// infodim exponents: Tc, nu, eta and the spectrum, from a store of `method: modes`.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "cli/parts/analysis_input.hpp"
#include "cli/parts/drawing.hpp"
#include "cli/parts/flags.hpp"
#include "cli/parts/row_filter.hpp"
#include "scaling/exponents/summary.hpp"
#include "store/reader.hpp"

namespace infodim::cli {
namespace {

using scaling::Exponents;
using scaling::Json;

void add_exponents_options(po::options_description& options) {
  const auto add = [&](const char* name, const char* value, const char* help) {
    options.add_options()(name, po::value<std::vector<std::string>>()->value_name(value), help);
  };
  add("min-size", "L", "leave out smaller sizes");
  add("fix", "NAME=VALUE", "hold tc, nu or omega at a known value");
  add_filter_flag(options, "where", "use only");
  options.add_options()("output,o", po::value<std::string>()->value_name("DIR"), "write the figures there");
  add_style_flag(options);
  options.add_options()("json", "print one JSON object");
}

std::vector<Exponents> analyse(const std::string& path, const report::FinishedStore& finished,
                               const scaling::Options& flags) {
  const scaling::Options options = scaling::overlay(finished.defaults, flags);
  std::vector<Exponents> results;
  for (const scaling::Group& group : scaling::mode_groups(scaling::select(finished.all(), options.where))) {
    std::vector<std::string>& warnings = results.emplace_back(find_exponents(group, options)).warnings;
    warnings.insert(warnings.end(), finished.notes.begin(), finished.notes.end());
  }
  if (results.empty()) {
    throw BadInput(
        fmt::format("{}: no finished task has modes with an L and a T; run an experiment with method: modes, "
                    "and see infodim status",
                    path));
  }
  if (std::ranges::all_of(results, &Exponents::refused)) {
    const std::string& label = results[0].group.label;
    throw BadInput(fmt::format("{}: {}{}", path, label.empty() ? "" : "where " + label + ", ", results[0].reason));
  }
  return results;
}

int exponents_main(const Arguments& arguments) {
  const scaling::Options flags = read_analysis_flags(arguments);
  if (flags.fixed[scaling::exponent])
    throw BadInput("--fix takes tc, nu or omega here; a gap has no exponent of its own");
  refuse_without(arguments, "style", "output");
  std::optional<Output> output;
  if (arguments.has("output"))
    output.emplace("exponents", arguments.get("output"), with_figures({}, {}), inputs_of(arguments));
  const report::FinishedStore finished(read_store(arguments.files[0]));
  const std::vector<Exponents> results = analyse(arguments.files[0], finished, flags);

  Json groups = Json::array(), drawn = Json::array();
  for (const Exponents& result : results) {
    groups.push_back(as_json(result));
    drawn.push_back(for_drawing(result));
    if (!arguments.has("json")) fmt::print("{}{}", groups.size() > 1 ? "\n" : "", describe(result));
  }
  if (output) {
    draw({{"exponents", drawn}}, *output, style_flag(arguments));
    output->commit();
    fmt::print(stderr, "The figures are in {}\n", arguments.get("output"));
  }
  if (arguments.has("json")) fmt::print("{}", scaling::dump(groups.size() == 1 ? groups[0] : Json{{"groups", groups}}));
  return exit_done;
}

}  // namespace

extern const Command exponents_command = {"exponents",
                                          "STORE [options]",
                                          "Give Tc, nu, eta and the scaling dimensions, from a store of method: modes.",
                                          1,
                                          1,
                                          add_exponents_options,
                                          exponents_main};

}  // namespace infodim::cli
