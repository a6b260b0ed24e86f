// Reads a flag's value by the rules of a setting, so that its message names the flag, the value and the remedy.
#pragma once

#include <algorithm>

#include "base/error.hpp"
#include "base/setting.hpp"
#include "cli/command.hpp"

namespace infodim::cli {

inline po::typed_value<std::string>* takes(const char* value_name) {
  return po::value<std::string>()->value_name(value_name);
}

inline void refuse_without(const Arguments& arguments, const char* flag, const char* needed) {
  if (arguments.has(flag) && !arguments.has(needed)) throw BadInput(std::string("--") + flag + " needs --" + needed);
}

inline double number_flag(const Arguments& arguments, const char* name, Setting::Type type, double low, double high,
                          double fallback) {
  const Setting flag{.name = std::string("--") + name, .type = type, .low = low, .high = high};
  return arguments.has(name) ? std::get<double>(parse_value(flag, arguments.get(name))) : fallback;
}

inline int whole_flag(const Arguments& arguments, const char* name, int low, int high, int fallback) {
  return static_cast<int>(number_flag(arguments, name, Setting::Type::integer, low, high, fallback));
}

/// The chosen word's place; 0 if the flag is absent.
inline int choice_flag(const Arguments& arguments, const char* name, const std::vector<std::string>& choices) {
  if (!arguments.has(name)) return 0;
  const Setting flag{.name = std::string("--") + name, .type = Setting::Type::choice, .choices = choices};
  return std::ranges::find(choices, std::get<std::string>(parse_value(flag, arguments.get(name)))) - choices.begin();
}

}  // namespace infodim::cli
