// Names a store's rows in messages, by the settings that vary among them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/table.hpp"

namespace infodim::cli {

class RowNames {
 public:
  explicit RowNames(const Table& table) {
    for (const Column& column : table.columns) {
      if (column.role != Role::setting) continue;
      std::optional<Value> first;
      bool varies = column.about.name == "seed";
      for (size_t row = 0; row < table.rows() && !varies; ++row) {
        if (!column.has(row)) continue;
        if (!first) first = column.at(row);
        varies = column.at(row) != *first;
      }
      if (varies) varying_.push_back(&column);
    }
  }

  /// "L=13 T=2.3 seed=0"
  std::string operator()(size_t row) const {
    Values cells;
    for (const Column* column : varying_) {
      if (column->has(row)) cells[column->about.name] = column->at(row);
    }
    return to_text(cells);
  }

 private:
  std::vector<const Column*> varying_;
};

}  // namespace infodim::cli
