#include "scaling/filter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <numeric>
#include <ranges>
#include <set>

#include "base/error.hpp"

namespace infodim::scaling {
namespace {

constexpr const char* signs = "=!<>";
constexpr size_t most_listed = 12;

/// `N: infinite` is stored as 0, but is no small N.
std::optional<double> number_in(const Value& value, const std::string& name) {
  const double* held = std::get_if<double>(&value);
  const std::optional<double> number = held ? *held : parse_number(std::get<std::string>(value));
  return name == "N" && (number == 0 || value == Value("infinite")) ? INFINITY : number;
}

Clause parse_clause(const std::string& text) {
  const size_t first = std::min(text.find_first_of(signs), text.size());
  const size_t end = std::min(text.find_first_not_of(signs, first), text.size());
  Clause clause{boost::trim_copy(text.substr(0, first)), text.substr(first, end - first)};
  if (clause.relation == "==") clause.relation = "=";
  for (const auto item : std::views::split(std::string_view(text).substr(end), ','))
    clause.values.push_back(boost::trim_copy(std::string(item.begin(), item.end())));

  const std::set<std::string> relations = {"=", "!=", "<", "<=", ">", ">="};
  const auto is_bad = [](const std::string& value) { return value.empty(); };
  if (clause.name.empty() || !relations.contains(clause.relation) || clause.values.empty() ||
      std::ranges::any_of(clause.values, is_bad)) {
    throw BadInput("give NAME=VALUE, such as kz=64, or conditions such as L=8,12, 'seed!=2' or 'T<3', with the quotes");
  }
  if (clause.relation != "=" && clause.relation != "!=" &&
      (clause.values.size() > 1 || !number_in(clause.values[0], clause.name))) {
    throw BadInput(
        fmt::format("{} takes one number, with a decimal point; write a range as 'T>2,T<3'", clause.relation));
  }
  return clause;
}

std::string listed(const std::set<Value>& values) {
  std::vector<std::string> texts;
  for (const Value& value : values | std::views::take(most_listed)) texts.push_back(to_text(value));
  if (values.size() > most_listed) texts.back() = "... " + to_text(*values.rbegin());
  return fmt::to_string(fmt::join(texts, ", "));
}

/// A mistyped name or number would otherwise pass every row under !=.
void check(const Clause& clause, const Filtered& rows) {
  for (size_t row = 0; row < rows.count; ++row) {
    const std::optional<Value> cell = rows.cell(row, clause.name);
    if (!cell) continue;
    for (const std::string& typed : clause.values) {
      if (std::holds_alternative<double>(*cell) && !number_in(typed, clause.name))
        throw BadInput(fmt::format("{}: {} is a number, and '{}' is none", describe({clause}), clause.name, typed));
    }
    return;
  }
  throw BadInput(fmt::format("{}: no {} has '{}'; {}", describe({clause}), rows.noun, clause.name,
                             suggest(clause.name, rows.names())));
}

}  // namespace

bool Clause::holds(const std::optional<Value>& cell) const {
  if (!cell) return relation == "!=";
  const std::optional<double> own = number_in(*cell, name);
  if (relation == "=" || relation == "!=") {
    const auto is_it = [&](const std::string& typed) {
      if (name == "id") return to_text(*cell).starts_with(typed);
      return std::holds_alternative<double>(*cell) ? own == number_in(typed, name) : *cell == Value(typed);
    };
    return std::ranges::any_of(values, is_it) == (relation == "=");
  }
  const std::optional<double> bound = number_in(values[0], name);
  return own && (own == bound ? relation.ends_with('=') : (own < bound) == relation.starts_with('<'));
}

Filter parse_filter(const std::string& text) {
  // A clause begins with the word before a relation.
  Filter filter;
  size_t begin = 0;
  for (size_t sign = text.find_first_of(signs); sign != std::string::npos;) {
    sign = text.find_first_of(signs, text.find_first_not_of(signs, sign));
    if (sign == std::string::npos) break;
    const size_t gap = text.find_last_of(", ", text.find_last_not_of(' ', sign - 1));
    if (gap == std::string::npos || gap <= text.find_first_of(signs, begin)) continue;
    filter.push_back(parse_clause(text.substr(begin, text.find_last_not_of(", ", gap) + 1 - begin)));
    begin = gap + 1;
  }
  filter.push_back(parse_clause(text.substr(begin)));
  return filter;
}

std::string describe(const Filter& filter) {
  std::vector<std::string> clauses;
  for (const auto& [name, relation, values] : filter)
    clauses.push_back(fmt::format("{}{}{}", name, relation, fmt::join(values, ",")));
  return fmt::to_string(fmt::join(clauses, " "));
}

std::vector<size_t> passing(const Filtered& rows, const Filter& filter) {
  std::vector<size_t> kept(rows.count);
  std::iota(kept.begin(), kept.end(), 0);
  if (kept.empty()) return kept;
  for (const Clause& clause : filter) {
    check(clause, rows);
    const auto fails = [&](size_t row) { return !clause.holds(rows.cell(row, clause.name)); };
    if (std::ranges::all_of(kept, fails)) {
      std::set<Value> seen;
      for (const size_t row : kept) {
        if (const std::optional<Value> cell = rows.cell(row, clause.name)) seen.insert(*cell);
      }
      throw BadInput(fmt::format("no {} has {}; {} {}", rows.noun, describe(filter), clause.name,
                                 seen.empty() ? "does not apply to the rest" : "may be " + listed(seen)));
    }
    std::erase_if(kept, fails);
  }
  return kept;
}

}  // namespace infodim::scaling
