// The one filter of tasks and rows, as --where and --redo take it: seed!=2, T<3, L=8,12.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/value.hpp"

namespace infodim::scaling {

struct Clause {
  std::string name;
  std::string relation;             ///< =, !=, <, <=, > or >=.
  std::vector<std::string> values;  ///< As typed. Under = a cell must be one of them, and under != none.

  /// A row without the cell passes only !=. An `id` may be given by its first characters.
  bool holds(const std::optional<Value>& cell) const;
};

/// All of its clauses must hold.
using Filter = std::vector<Clause>;

/// Clauses are parted by commas or spaces. Throws BadInput, without the text.
Filter parse_filter(const std::string& text);

std::string describe(const Filter& filter);

/// Whatever is filtered.
struct Filtered {
  size_t count;
  std::function<std::optional<Value>(size_t row, const std::string& name)> cell;
  std::function<std::vector<std::string>()> names;  ///< Of all the cells, to suggest one.
  std::string noun = "finished task";
};

/// The rows that pass. Throws BadInput if a name is unknown, or with the values that there are if no row passes.
std::vector<size_t> passing(const Filtered& rows, const Filter& filter);

}  // namespace infodim::scaling
