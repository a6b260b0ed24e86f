// Reads a store, even while a campaign writes to it.
#pragma once

#include <filesystem>

#include "store/table.hpp"

namespace infodim {

/// Whether the file is an HDF5 file at all.
bool is_hdf5(const std::filesystem::path& path);

/// Verifies every ended row against its checksum, and fills in the settings that it lacks. Throws BadInput if the file
/// is not a store, or is a newer one.
Table read_store(const std::filesystem::path& path);

}  // namespace infodim
