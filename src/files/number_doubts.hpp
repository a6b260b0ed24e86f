// Watches a table for numbers that may be something else: thousands for decimals, or strings of digits.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace infodim::delimited {

class NumberDoubts {
 public:
  NumberDoubts(char separator, size_t columns) : separator_(separator), columns_(columns) {}

  /// The cell holds a number.
  void see(const std::string& cell, size_t line, size_t column);

  /// Throws BadInput if the decimal marks are mixed, or could group thousands.
  void check_marks() const;

  /// Throws BadInput if each digit may well be a value of its own, as in shots of qubits.
  void check_digits(size_t column, const std::string& label) const;

 private:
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
