// Joins tables, task by task.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/table.hpp"

namespace infodim {

/// Two tables finished one task, with different results.
struct Disagreement {
  size_t row;            ///< Of the merged table.
  size_t kept, dropped;  ///< The tables.
  std::string column;    ///< The first result that differs.
  Value kept_value, dropped_value;
};

struct Merged {
  Table table;
  size_t duplicates = 0;  ///< Finished rows dropped, because an earlier table had finished the same task.
  std::vector<Disagreement> disagreements;
};

/// Each task keeps its first finished row; failing that its first failed one, then its first pending one.
Merged merge_tables(std::span<const Table> tables);

}  // namespace infodim
