// Which of a store's rows an analysis may use.
#pragma once

#include "store/table.hpp"

namespace infodim {

struct UsableRows {
  std::vector<size_t> rows;        ///< Finished, and not computed from what a user's file no longer holds.
  std::vector<std::string> notes;  ///< On the finished rows that are left out, or in doubt.
};

/// Equal for tasks that read the same files in the same way.
Values reading_of(Values settings);

UsableRows usable_rows(const Table& table);

}  // namespace infodim
