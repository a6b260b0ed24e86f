#include "files/decimal_marks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace infodim::delimited {

void DecimalMarks::see(const std::string& cell, size_t line, size_t column) {
  const size_t at = cell.find_first_of(".,"), start = cell.find_first_not_of("+-");
  if (at == std::string::npos) {
    if (cell.size() == start + 3) columns_[column].has_hundreds = true;
    return;
  }
  columns_[column].has_mark = true;
  Mark& mark = cell[at] == ',' ? comma_ : point_;
  if (mark.first.empty()) mark.first = fmt::format("'{}' on line {}", cell, line);
  const bool may_group = cell[start] != '0' && at > start && at - start <= 3 && cell.size() == at + 4 &&
                         cell.find_first_not_of("0123456789", at + 1) == std::string::npos;
  if (!may_group) mark.is_decimal = true;
}

void DecimalMarks::check() const {
  if (!comma_.first.empty() && !point_.first.empty()) {
    throw BadInput(fmt::format("{} has a comma but {} a point; use one decimal mark, and none between thousands",
                               comma_.first, point_.first));
  }
  if (!comma_.first.empty() && !comma_.is_decimal) {
    throw BadInput(
        fmt::format("the comma of {} may mark decimals or thousands; use decimal points, and no mark between thousands",
                    comma_.first));
  }
  // Where spreadsheets separate by semicolons, they group by points. Elsewhere it takes 980 above 1.240 to raise doubt.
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

}  // namespace infodim::delimited
