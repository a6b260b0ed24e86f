// Reads a store, even while a campaign writes to it.
#pragma once

#include <filesystem>
#include <functional>

#include "store/table.hpp"

namespace infodim {

/// Whether the file is an HDF5 file at all.
bool is_hdf5(const std::filesystem::path& path);

/// Verifies every ended row against its checksum, and fills in the settings that it lacks. Throws BadInput if the file
/// is not a store, or is a newer one.
Table read_store(const std::filesystem::path& path);

/// Likewise, but a block of rows at a time, so that a store of any size takes little memory. There is at least one.
void read_in_blocks(const std::filesystem::path& path, const std::function<void(Table block, size_t first_row)>& take,
                    size_t at_a_time = block_rows);

}  // namespace infodim
