// Watches the cells of a table for a mark that might group thousands instead of starting decimals.
#pragma once

#include <string>
#include <vector>

namespace infodim::delimited {

class DecimalMarks {
 public:
  DecimalMarks(char separator, size_t columns) : separator_(separator), columns_(columns) {}

  /// The cell holds a number.
  void see(const std::string& cell, size_t line, size_t column);

  /// Throws BadInput if the marks are mixed, or could be read either way.
  void check() const;

 private:
  struct Mark {
    std::string first;  ///< Where it was first seen.
    bool is_decimal = false;
  };
  struct Column {
    bool has_hundreds = false, has_mark = false;
  };

  char separator_;
  Mark comma_, point_;
  std::vector<Column> columns_;
};

}  // namespace infodim::delimited
