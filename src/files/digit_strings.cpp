#include "files/digit_strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/error.hpp"

namespace infodim::delimited {
namespace {

constexpr size_t telling_patterns = 4;

/// Empty unless the line holds nothing else.
std::string bits_of(const Line& line) {
  const Cells cells = split(line.text, ',');
  const bool is_alone = std::all_of(cells.begin() + 1, cells.end(), std::mem_fn(&std::string::empty));
  return is_alone && cells[0].find_first_not_of("01") == std::string::npos ? cells[0] : "";
}

}  // namespace

std::span<const Line> bit_strings(std::span<const Line> rows) {
  const size_t length = bits_of(rows.back()).size();
  if (length < 2) return {};
  // pandas calls an unnamed column 0.
  const std::span data(std::ranges::find_if(rows, [](const Line& line) { return bits_of(line).size() > 1; }),
                       rows.end());
  const auto is_number = [](const Line& line) { return line.text != "0" && cell_number(line.text); };
  const bool are_bits = std::none_of(rows.begin(), data.begin(), is_number) &&
                        std::ranges::all_of(data, [&](const Line& line) { return bits_of(line).size() == length; }) &&
                        std::ranges::any_of(data, [](const Line& line) { return bits_of(line).starts_with('0'); });
  return are_bits ? data : std::span<const Line>();
}

void DigitStrings::see(const std::string& cell, size_t line) {
  only_digits_ = only_digits_ && cell.find_first_not_of("0123456789") == std::string::npos;
  if (!only_digits_) return;
  const bool is_padded = cell.size() > 1 && cell[0] == '0';
  if (std::string& example = is_padded ? padded_ : unpadded_; example.empty())
    example = fmt::format("'{:.40}' on line {}", cell, line);
  shortest_ = std::min(shortest_, cell.size());
  longest_ = std::max(longest_, cell.size());
  highest_ = std::max(highest_, std::ranges::max(cell));
  if (patterns_.size() < telling_patterns && std::ranges::count(cell, '1') > 1) patterns_.insert(cell);
}

void DigitStrings::check(const std::string& column_label) const {
  // A spreadsheet drops the leading zeros.
  const bool may_be_bits = highest_ == '1' && (!padded_.empty() || patterns_.size() == telling_patterns);
  // Numbers that are padded to one width, as trials and times of day are, are short and use all ten digits.
  const bool may_be_states =
      !padded_.empty() && !unpadded_.empty() && shortest_ == longest_ && longest_ >= (highest_ < '9' ? 3 : 10);
  if (!only_digits_ || !(may_be_bits || may_be_states)) return;
  throw BadInput(fmt::format(
      "column {} may hold strings of digits, such as {}, rather than numbers. Put a separator between the digits; or, "
      "if they are numbers, end one with .0",
      column_label, padded_.empty() ? unpadded_ : padded_));
}

}  // namespace infodim::delimited
