// Writes a whole store, the only way in which one is created or changes shape, and keeps copies so that no row is lost.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "store/table.hpp"

namespace infodim {

/// What must be known of a store before its first row is written.
struct StoreLayout {
  Table head;  ///< The columns, each as wide as its widest text, the pools and the experiments; no rows.
  size_t rows = 0;
  std::map<std::string, size_t> pool_values;

  /// About the size of the file.
  double bytes() const;
};

/// Takes the next rows, in a table with the layout's columns and pools.
using TakeBlock = std::function<void(const Table& block)>;

/// Builds a copy beside `path`, syncs it and renames it, so a kill or a full disk leaves the old file or the new one.
/// The caller holds the store's lock.
void write_store(const StoreLayout& layout, const std::function<void(const TakeBlock&)>& give_blocks,
                 const std::filesystem::path& path);
void write_store(const Table& table, const std::filesystem::path& path);

/// STORE.LABEL-N.h5, with the first free N.
std::filesystem::path name_for_copy(const std::filesystem::path& store, const std::string& label);

/// Copies `from` to such a name, and returns it.
std::filesystem::path keep_copy(const std::filesystem::path& from, const std::filesystem::path& store,
                                const std::string& label);

/// Throws BadInput if most of its ended rows are damaged, since the fault is then in something that they share.
void refuse_if_mostly_damaged(size_t damaged, size_t ended, const std::filesystem::path& store);

/// Call before a store is written anew. Says where the copy is.
void keep_copy_if_damaged(size_t damaged_rows, const std::filesystem::path& store);

}  // namespace infodim
