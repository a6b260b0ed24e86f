// Reads the tables of known values in tests/reference/.
#pragma once

#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace infodim::testing {

struct ReferenceRow {
  std::map<std::string, std::string> cells;
  double operator[](const std::string& column) const { return std::stod(cells.at(column)); }
  const std::string& text(const std::string& column) const { return cells.at(column); }
};

inline std::vector<ReferenceRow> reference_table(const std::string& name) {
  std::ifstream file(INFODIM_TESTS_DIR "/reference/" + name);
  std::string header;
  if (!std::getline(file, header)) throw std::runtime_error("cannot read the reference table " + name);
  std::vector<ReferenceRow> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream columns(header), cells(line);
    ReferenceRow& row = rows.emplace_back();
    for (std::string column; std::getline(columns, column, ',');) std::getline(cells, row.cells[column], ',');
  }
  return rows;
}

}  // namespace infodim::testing
