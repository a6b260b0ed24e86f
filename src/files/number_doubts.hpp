// Watches a table for numbers that may be something else: thousands for decimals, or strings of digits.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace infodim::delimited {

class NumberDoubts {
 public:
  NumberDoubts(char separator, size_t columns) : separator_(separator), columns_(columns) {}

  /// The cell holds a number.
  void see(const std::string& cell, size_t line, size_t column) {
    Column& own = columns_[column];
    own.only_digits = own.only_digits && cell.find_first_not_of("0123456789") == std::string::npos;
    if (own.only_digits) {
      const bool is_padded = cell.size() > 1 && cell[0] == '0';
      if (std::string& example = is_padded ? own.padded : own.unpadded; example.empty())
        example = fmt::format("'{:.40}' on line {}", cell, line);
      own.shortest = std::min(own.shortest, cell.size());
      own.longest = std::max(own.longest, cell.size());
      own.highest = std::max(own.highest, std::ranges::max(cell));
      if (own.patterns.size() < telling_patterns && std::ranges::count(cell, '1') > 1) own.patterns.insert(cell);
    }
    const size_t at = cell.find_first_of(".,"), start = cell.find_first_not_of("+-");
    if (at == std::string::npos) {
      if (cell.size() == start + 3) own.has_hundreds = true;
      return;
    }
    own.has_mark = true;
    Mark& mark = cell[at] == ',' ? comma_ : point_;
    if (mark.first.empty()) mark.first = fmt::format("'{}' on line {}", cell, line);
    const bool may_group = cell[start] != '0' && at > start && at - start <= 3 && cell.size() == at + 4 &&
                           cell.find_first_not_of("0123456789", at + 1) == std::string::npos;
    if (!may_group) mark.is_decimal = true;
  }

  /// Throws BadInput if the decimal marks are mixed, or could group thousands.
  void check_marks() const {
    if (!comma_.first.empty() && !point_.first.empty()) {
      throw BadInput(fmt::format("{} has a comma but {} a point; use one decimal mark, and none between thousands",
                                 comma_.first, point_.first));
    }
    if (!comma_.first.empty() && !comma_.is_decimal) {
      throw BadInput(fmt::format(
          "the comma of {} may mark decimals or thousands; use decimal points, and no mark between thousands",
          comma_.first));
    }
    // Where spreadsheets separate by semicolons, they group by points. Elsewhere it takes 980 above 1.240 to raise
    // doubt.
    const bool may_group =
        separator_ == ';' || (separator_ != ',' && std::ranges::any_of(columns_, [](const Column& column) {
                                return column.has_hundreds && column.has_mark;
                              }));
    if (!point_.first.empty() && !point_.is_decimal && may_group) {
      throw BadInput(
          fmt::format("the point of {} may mark decimals or thousands; use no mark between thousands, or, if these are "
                      "decimals, separate the cells by commas",
                      point_.first));
    }
  }

  /// Throws BadInput if each digit may well be a value of its own, as in shots of qubits.
  void check_digits(size_t column, const std::string& label) const {
    const Column& own = columns_[column];
    // A spreadsheet drops the leading zeros.
    const bool may_be_bits = own.highest == '1' && (!own.padded.empty() || own.patterns.size() == telling_patterns);
    // Numbers that are padded to one width, as trials and times of day are, are short and use all ten digits.
    const bool may_be_states = !own.padded.empty() && !own.unpadded.empty() && own.shortest == own.longest &&
                               own.longest >= (own.highest < '9' ? 3 : 10);
    if (!own.only_digits || !(may_be_bits || may_be_states)) return;
    throw BadInput(
        fmt::format("column {} may hold strings of digits, such as {}, rather than numbers. Put a separator between "
                    "the digits; or, "
                    "if they are numbers, end one with .0",
                    label, own.padded.empty() ? own.unpadded : own.padded));
  }

 private:
  static constexpr size_t telling_patterns = 4;

  struct Mark {
    std::string first;  ///< Where it was first seen.
    bool is_decimal = false;
  };
  struct Column {
    bool has_hundreds = false, has_mark = false, only_digits = true;
    size_t shortest = SIZE_MAX, longest = 0;
    char highest = '0';
    std::string padded, unpadded;    ///< The first cells with and without a leading zero, and their places.
    std::set<std::string> patterns;  ///< A few cells with two ones or more, which no power of ten has.
  };

  char separator_;
  Mark comma_, point_;
  std::vector<Column> columns_;
};

}  // namespace infodim::delimited
