// A row's checksum: its status, plus the CRC-32 of name and bytes for each cell and series that it has, modulo 2^32.
// Being a sum, it does not change when columns are added or reordered.
#pragma once

#include "store/table.hpp"

namespace infodim {

uint32_t checksum(const Record& record, Status status);

/// The same for every row.
std::vector<uint32_t> checksums(const Table& table);

}  // namespace infodim
