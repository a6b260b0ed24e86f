#include "scaling/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace infodim::scaling {
namespace {

using nlohmann::json;

[[noreturn]] void refuse(std::string_view key, const json& value, std::string_view wanted) {
  const std::string typed = value.dump(-1, ' ', false, json::error_handler_t::replace);
  throw BadInput(fmt::format("'{}' is {:.80}; it must be {}", key, typed, wanted));
}

json items_of(const json& value) { return value.is_array() ? value : json::array({value}); }

std::vector<std::string> texts_of(std::string_view key, const json& value, std::string_view wanted) {
  const json items = items_of(value);
  if (!std::all_of(items.begin(), items.end(), std::mem_fn(&json::is_string))) refuse(key, value, wanted);
  return items;
}

Parameter parameter_named(const std::string& name) {
  const std::vector<std::string> names(parameter_names.begin(), parameter_names.end());
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw BadInput(fmt::format("unknown parameter '{}'; {}", name, suggest(name, names)));
  return static_cast<Parameter>(found - names.begin());
}

void set_y(Options& options, const json& value) {
  if (!value.is_string() || value.get<std::string>().empty())
    refuse("y", value, "the name of a result, such as d_eff or binder");
  options.y = value.get<std::string>();
}

void set_window(Options& options, const json& value) {
  options.window = Window();
  if (value == "all") return;
  if (!value.is_array() || value.size() != 2 || !value[0].is_number() || !value[1].is_number() ||
      value[0] >= value[1]) {
    refuse("window", value, "the lowest and the highest x, such as -3,3 ([-3, 3] in a file), or the word all");
  }
  options.window = {value[0].get<double>(), value[1].get<double>()};
}

void set_min_size(Options& options, const json& value) {
  if (!value.is_number() || value < 0) refuse("min_size", value, "the smallest L to use, such as 13");
  options.min_size = value.get<double>();
}

void set_min_bits(Options& options, const json& value) {
  if (!value.is_number()) refuse("min_bits", value, "a number of bits, such as 0.5");
  options.min_bits = value.get<double>();
}

void set_fix(Options& options, const json& value) {
  if (!value.is_object()) refuse("fix", value, "parameters with their values, such as {exponent: 0}");
  for (const auto& [name, number] : value.items()) {
    const Parameter parameter = parameter_named(name);
    if (!number.is_number()) refuse(name, number, "a number");
    if (parameter == tc && number == 0) refuse(name, number, "other than 0, since x holds T/tc");
    if (parameter == nu && number < 0.05) refuse(name, number, "at least 0.05");
    if (parameter == exponent && (number < -20 || number > 20)) refuse(name, number, "from -20 to 20");
    if (parameter == omega && (number < 0.05 || number > 10)) refuse(name, number, "from 0.05 to 10");
    options.fixed[parameter] = number.get<double>();
  }
}

void set_free(Options& options, const json& value) {
  for (const std::string& name : texts_of("free", value, "a list of parameters, such as [exponent]"))
    options.freed[parameter_named(name)] = true;
}

void set_correction(Options& options, const json& value) {
  if (value != true && value != false && value != "true" && value != "false")
    refuse("correction", value, "true or false");
  options.correction = value == true || value == "true";
}

/// A filter's text, a list of those, or names with a value or a list of values.
void set_where(Options& options, const json& value) {
  if (!value.is_object()) {
    for (const std::string& text : texts_of("where", value, "settings with their values, such as {kz: 64}, or 'T<3'"))
      std::ranges::copy(parse_filter(text), std::back_inserter(options.where));
    return;
  }
  for (const auto& [name, wanted] : value.items()) {
    Clause& clause = options.where.emplace_back(name, "=");
    for (const json& one : items_of(wanted)) {
      if (one.is_structured() || one.is_null()) refuse(name, wanted, "a value, or a list of values");
      clause.values.push_back(one.is_number()   ? to_text(one.get<double>())
                              : one.is_string() ? one.get<std::string>()
                                                : one.dump());
    }
  }
}

void set_against(Options& options, const json& value) {
  for (const std::string& name : texts_of("against", value, "a list of settings, such as [kz, noise]")) {
    if (std::ranges::count(options.against, name) == 0) options.against.push_back(name);
  }
}

}  // namespace

const std::vector<OptionKey>& option_keys() {
  static const std::vector<OptionKey> keys = {
      {"y", "RESULT", "the store's result to collapse (default: d_eff, or else delta_1 or binder)", set_y},
      {"window", "LOW,HIGH", "the range of x to fit, as in --window=-3,3, or all", set_window},
      {"min_size", "L", "leave out smaller sizes", set_min_size},
      {"min_bits", "BITS", "a dimension counts only where the seeds' mean mi_test_bits reaches this (default: 0.5)",
       set_min_bits},
      {"fix", "NAME=VALUE", "hold tc, nu, omega or a collapse's exponent, which for a store starts fixed at 0",
       set_fix},
      {"free", "NAME", "fit a parameter that would be fixed", set_free},
      {"where", "FILTER", "use only the tasks that pass, as in L=8,12 or 'seed!=2' or 'T<3'", set_where},
      {"against", "NAMES", "draw the sweeps over these settings only", set_against},
      {"correction", "", "fit a correction to scaling, L^(-omega) G(x), beside F(x)", set_correction}};
  return keys;
}

void set_option(Options& options, const std::string& key, const json& value) {
  const auto found = std::ranges::find(option_keys(), key, &OptionKey::name);
  if (found == option_keys().end()) {
    std::vector<std::string> names(option_keys().size());
    std::ranges::transform(option_keys(), names.begin(), &OptionKey::name);
    throw BadInput(fmt::format("unknown key '{}' in 'analysis'; {}", key, suggest(key, names)));
  }
  found->set(options, value);
  for (const Parameter parameter : {tc, nu, exponent, omega}) {
    if (options.fixed[parameter] && options.freed[parameter])
      throw BadInput(fmt::format("'{}' is both fixed and free; choose one", parameter_names[parameter]));
  }
}

Options overlay(Options defaults, const Options& chosen) {
  if (chosen.y) defaults.y = chosen.y;
  if (chosen.window) defaults.window = chosen.window;
  if (chosen.min_size) defaults.min_size = chosen.min_size;
  if (chosen.min_bits) defaults.min_bits = chosen.min_bits;
  if (!chosen.against.empty()) defaults.against = chosen.against;
  if (chosen.correction) defaults.correction = chosen.correction;
  if (chosen.chooses(omega)) defaults.correction = true;
  for (const Parameter parameter : {tc, nu, exponent, omega}) {
    if (!chosen.chooses(parameter)) continue;
    defaults.fixed[parameter] = chosen.fixed[parameter];
    defaults.freed[parameter] = chosen.freed[parameter];
  }
  std::erase_if(defaults.where,
                [&](const Clause& own) { return std::ranges::count(chosen.where, own.name, &Clause::name) > 0; });
  std::ranges::copy(chosen.where, std::back_inserter(defaults.where));
  return defaults;
}

}  // namespace infodim::scaling
