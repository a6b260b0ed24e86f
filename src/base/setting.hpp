// How a folder declares its settings, once. Validation, help, the store's columns and the reference page follow.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/value.hpp"

namespace infodim {

struct Setting {
  enum class Type { integer, real, choice };

  std::string name;
  std::string section;  ///< Of the experiment file.
  Type type = Type::real;
  std::optional<Value> fallback;  ///< The default; a setting without one is required. Released defaults are frozen.
  double low = 0, high = 0;       ///< A number's range, both ends included.
  std::vector<std::string> choices;
  std::string help;
  std::string unit;
  std::string other_section;  ///< A second section in which users may fairly look for it.
  bool keeps_shape = false;   ///< Whether tasks that differ in it can train as one batched model.
};

/// The value that `typed` spells. Throws BadSetting, with the remedy, if it is not a valid one.
Value parse_value(const Setting& setting, std::string_view typed);

/// "a whole number from 3 to 512".
std::string allowed_values(const Setting& setting);

/// Ties each member of the struct S to its declaration. Defaults are the members' initial values.
template <class S>
class Declarations {
 public:
  explicit Declarations(std::string section) : section_(std::move(section)) {}

  template <class Number>
  Declarations& number(const std::string& name, Number S::* member, double low, double high, const std::string& help) {
    const auto type = std::is_integral_v<Number> ? Setting::Type::integer : Setting::Type::real;
    settings_.push_back({name, section_, type, static_cast<double>(S().*member), low, high, {}, help});
    readers_.emplace_back([=](S& s, const Value& value) { s.*member = static_cast<Number>(std::get<double>(value)); });
    return *this;
  }

  /// `choices` names the enumerators in order.
  template <class Enum>
  Declarations& choice(const std::string& name, Enum S::* member, const std::vector<std::string>& choices,
                       const std::string& help) {
    const std::string& fallback = choices.at(static_cast<size_t>(S().*member));
    settings_.push_back({name, section_, Setting::Type::choice, fallback, 0, 0, choices, help});
    readers_.emplace_back([=](S& s, const Value& value) {
      for (size_t i = 0; i < choices.size(); ++i) {
        if (choices[i] == std::get<std::string>(value)) s.*member = static_cast<Enum>(i);
      }
    });
    return *this;
  }

  Declarations& flag(const std::string& name, bool S::* member, const std::string& help) {
    return choice(name, member, {"false", "true"}, help);
  }

  // These amend the latest declaration.
  Declarations& required() {
    settings_.back().fallback.reset();
    return *this;
  }
  Declarations& unit(const std::string& unit) {
    settings_.back().unit = unit;
    return *this;
  }
  Declarations& keeps_shape() {
    settings_.back().keeps_shape = true;
    return *this;
  }
  Declarations& also_in(const std::string& section) {
    settings_.back().other_section = section;
    return *this;
  }

  const std::vector<Setting>& settings() const { return settings_; }

  /// Members whose setting is absent keep their defaults.
  S read(const Values& values) const {
    S result;
    for (size_t i = 0; i < settings_.size(); ++i) {
      if (const auto found = values.find(settings_[i].name); found != values.end()) readers_[i](result, found->second);
    }
    return result;
  }

 private:
  std::string section_;
  std::vector<Setting> settings_;
  std::vector<std::function<void(S&, const Value&)>> readers_;
};

}  // namespace infodim
