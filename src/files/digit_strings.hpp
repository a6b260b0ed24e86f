// Tells strings of digits, such as shots of qubits, from the numbers that they look like.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>

#include "files/delimited_cells.hpp"

namespace infodim::delimited {

/// The rows below any titles and header, if each is one string of so many bits and some begin with 0. Else none.
std::span<const Line> bit_strings(std::span<const Line> rows);

/// Watches the cells of one column that hold numbers.
class DigitStrings {
 public:
  void see(const std::string& cell, size_t line);

  /// Throws BadInput if each digit may well be a value of its own.
  void check(const std::string& column_label) const;

 private:
  bool only_digits_ = true;
  size_t shortest_ = SIZE_MAX, longest_ = 0;
  char highest_ = '0';
  std::string padded_, unpadded_;   ///< The first cells with and without a leading zero, and their places.
  std::set<std::string> patterns_;  ///< A few cells with two ones or more, which no power of ten has.
};

}  // namespace infodim::delimited
