// Which rows were computed from what a user's file no longer holds.
#pragma once

#include "store/table.hpp"

namespace infodim {

/// By row: whether a later one read the same files in the same way, and found other contents.
std::vector<bool> outdated_rows(const Table& table);

}  // namespace infodim
