// Joins tables, task by task.
#pragma once

#include <functional>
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
  size_t duplicates = 0;  ///< Finished rows dropped, because another table had finished the same task.
  std::vector<Disagreement> disagreements;
};

/// The hash of what a task's files hold now; empty if they cannot be read.
using PresentContent = std::function<std::string(const Values& task)>;

/// Each task keeps a finished row, of the latest revision and then the first; failing that its first failed one, then
/// its first pending one. Where tables last read different contents of a file, the present content stays in use. Throws
/// BadInput if nothing tells which is current.
Merged merge_tables(std::span<const Table> tables, const PresentContent& present);

}  // namespace infodim
