// Writes CSV that spreadsheets and pandas read back unchanged.
#pragma once

#include <string>
#include <vector>

#include "base/value.hpp"

namespace infodim {

/// NaN is an empty cell. A text is quoted as needed, and one that a spreadsheet would run as a formula gets a leading
/// apostrophe.
std::string csv_cell(const Value& value);

/// With its newline.
std::string csv_line(const std::vector<Value>& cells);

}  // namespace infodim
