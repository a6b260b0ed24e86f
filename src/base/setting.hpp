// How a folder declares its settings, once. Validation, help, the store's columns and the reference page follow.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/value.hpp"

namespace infodim {

/// That an earlier setting has one of some values, or has none of them.
struct Condition {
  std::string setting;
  std::vector<Value> values;
  bool among = true;

  /// `found` is the task's value of that setting, if it has one.
  bool holds(const std::optional<Value>& found) const {
    return (found && std::ranges::count(values, *found) > 0) == among;
  }
};

/// How `auto` is stored: the default of a whole number that is chosen anew for each task's samples.
inline constexpr double auto_value = -1;

struct Setting {
  enum class Type { integer, real, choice, text };

  std::string name;
  std::string section;  ///< Of the experiment file.
  Type type = Type::real;
  std::optional<Value> fallback;  ///< The default; a setting without one is required.
  double low = 0, high = 0;       ///< A number's range, both ends included.
  std::vector<std::string> choices;
  std::string help;
  std::string unit;
  std::string other_section;            ///< A second section in which users may fairly look for it.
  bool keeps_shape = false;             ///< Whether tasks that differ in it can train as one batched model.
  bool optional = false;                ///< Whether, having no default, it may still be left out.
  std::string zero_word;                ///< A word that is allowed beside the numbers, and is stored as 0.
  std::vector<Condition> conditions;    ///< It applies only where all hold.
  std::optional<Value> first_fallback;  ///< The default that it was released with, if that has changed since.

  /// What a task's id leaves out, and what a stored row means if it lacks the setting. It never changes.
  const std::optional<Value>& frozen() const { return first_fallback ? first_fallback : fallback; }
  bool in_range(double number) const { return number >= low && number <= high; }
  bool may_be_auto() const { return fallback == Value(auto_value) && low > auto_value; }
  bool is_text() const { return type == Type::choice || type == Type::text; }
};

/// Whether the setting's conditions hold for a task.
bool applies(const Setting& setting, const Values& task);

/// "if critic is hybrid and N is not infinite"; empty if it has no conditions.
std::string describe_conditions(const Setting& setting);

/// The value that `typed` spells. Throws BadSetting, with the remedy, if it is not a valid one.
Value parse_value(const Setting& setting, std::string_view typed);

/// What parse_value() reads as this value.
std::string spelling(const Setting& setting, const Value& value);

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

  Declarations& text(const std::string& name, std::string S::* member, const std::string& help) {
    settings_.push_back({name, section_, Setting::Type::text, S().*member, 0, 0, {}, help});
    readers_.emplace_back([=](S& s, const Value& value) { s.*member = std::get<std::string>(value); });
    return *this;
  }

  // These amend the latest declaration.
  Declarations& only_if(const std::string& setting, const std::vector<Value>& values) {
    settings_.back().conditions.push_back({setting, values, true});
    return *this;
  }
  Declarations& unless(const std::string& setting, const std::vector<Value>& values) {
    settings_.back().conditions.push_back({setting, values, false});
    return *this;
  }
  /// Keeps the frozen value when the default changes. For a new setting, it is the value that old rows mean.
  Declarations& was(const Value& first_default) {
    settings_.back().first_fallback = first_default;
    return *this;
  }
  Declarations& zero_is(const std::string& word) {
    settings_.back().zero_word = word;
    return *this;
  }
  Declarations& optional() {
    settings_.back().optional = true;
    return required();
  }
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

/// One setting of a struct, for a source or a method that needs no others of it.
template <class S>
Setting setting_of(std::string_view name) {
  return *std::ranges::find(S::declared().settings(), name, &Setting::name);
}

/// The settings of several structs, in turn.
template <class... Structs>
std::vector<Setting> settings_of() {
  std::vector<Setting> all;
  (all.insert(all.end(), Structs::declared().settings().begin(), Structs::declared().settings().end()), ...);
  return all;
}

}  // namespace infodim
