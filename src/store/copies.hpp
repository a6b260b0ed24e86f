// Copies of a store that are kept so that no row is lost.
#pragma once

#include <filesystem>
#include <string>

namespace infodim {

/// Copies `from` to STORE.LABEL-N.h5 with the first free N, and returns that.
std::filesystem::path keep_copy(const std::filesystem::path& from, const std::filesystem::path& store,
                                const std::string& label);

/// Throws BadInput if most of its ended rows are damaged, since the fault is then in something that they share.
void refuse_if_mostly_damaged(size_t damaged, size_t ended, const std::filesystem::path& store);

/// Call before a store is written anew. Says where the copy is.
void keep_copy_if_damaged(size_t damaged_rows, const std::filesystem::path& store);

}  // namespace infodim
