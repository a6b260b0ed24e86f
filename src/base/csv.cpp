#include "base/csv.hpp"

#include <cmath>

namespace infodim {

std::string csv_cell(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return std::isnan(*number) ? "" : to_text(value);
  std::string text = std::get<std::string>(value);
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string csv_line(const std::vector<Value>& cells) {
  std::string line;
  for (size_t i = 0; i < cells.size(); ++i) line += (i == 0 ? "" : ",") + csv_cell(cells[i]);
  return line + '\n';
}

}  // namespace infodim
