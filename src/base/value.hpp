// Named values: the common currency of settings, results and the store's rows.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace infodim {

/// Integers are held as doubles, and Booleans as the texts "true" and "false", as in the store.
using Value = std::variant<double, std::string>;

/// A name that does not apply is absent.
using Values = std::map<std::string, Value, std::less<>>;

/// One task's settings or results, or both.
struct Record {
  Values values;
  std::map<std::string, std::vector<double>, std::less<>> series;  ///< Spectra and learning curves.
};

/// Describes a column of results.
struct Quantity {
  std::string name;
  std::string unit;
  std::string help;
  int text_bytes = 0;  ///< The most that a text may hold; 0 for a number.
};

/// The canonical form: a text as it is, a number as the shortest decimal that reads back equal.
std::string to_text(const Value& value);

/// "L=13 T=2.3", in order of name.
std::string to_text(const Values& values);

/// The finite number that the whole text spells, in any locale.
std::optional<double> parse_number(std::string_view text);

/// Without any bytes that are not UTF-8, and without nulls.
std::string valid_utf8(std::string_view text);

/// These throw std::out_of_range if the name is absent.
double number(const Values& values, std::string_view name);
const std::string& text(const Values& values, std::string_view name);

}  // namespace infodim
