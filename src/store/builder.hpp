// Writes a whole store: the only way in which one is created, or changes shape.
#pragma once

#include <filesystem>

#include "store/table.hpp"

namespace infodim {

/// Builds a copy beside `path`, syncs it and renames it, so a kill or a full disk leaves the old file or the new one.
/// The caller holds the store's lock.
void write_store(const Table& table, const std::filesystem::path& path);

/// About the size of that file.
double store_bytes(const Table& table);

}  // namespace infodim
