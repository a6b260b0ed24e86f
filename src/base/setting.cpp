#include "base/setting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace infodim {

std::string allowed_values(const Setting& setting) {
  if (setting.type == Setting::Type::choice) return fmt::format("{}", fmt::join(setting.choices, ", "));
  return fmt::format("a {}number from {} to {}", setting.type == Setting::Type::integer ? "whole " : "", setting.low,
                     setting.high);
}

Value parse_value(const Setting& setting, std::string_view typed) {
  const auto refuse = [&](const std::string& remedy) {
    return BadSetting(setting.name, fmt::format("{} cannot be '{:.80}'; {}", setting.name, typed, remedy));
  };
  if (setting.type == Setting::Type::choice) {
    std::string word(typed);
    if (word == "True" || word == "TRUE") word = "true";  // YAML's other spellings.
    if (word == "False" || word == "FALSE") word = "false";
    if (std::ranges::find(setting.choices, word) == setting.choices.end()) throw refuse(suggest(word, setting.choices));
    return word;
  }
  const std::optional<double> value = parse_number(typed);
  if (!value && typed.find_first_of(", ") != std::string_view::npos) {
    throw refuse("write a list as [1, 2], and a number with a decimal point and no separators");
  }
  if (!value || *value < setting.low || *value > setting.high ||
      (setting.type == Setting::Type::integer && *value != std::floor(*value))) {
    throw refuse("give " + allowed_values(setting));
  }
  return *value;
}

}  // namespace infodim
