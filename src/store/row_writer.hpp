// Fills pending rows of an existing store in place, through MPI-IO, while other ranks fill theirs.
#pragma once

#include <mpi.h>

#include <filesystem>
#include <memory>
#include <vector>

#include "store/table.hpp"

namespace infodim {

struct EndedRow {
  size_t row = 0;
  Status status = Status::done;
  Record record;  ///< The whole row, settings and id included, since the checksum covers them.
};

/// Writes from several nodes can corrupt a file on NFS.
bool several_nodes_may_write(const std::filesystem::path& path);

class RowWriter {
 public:
  /// Opening and closing are collective over `ranks`.
  RowWriter(const std::filesystem::path& path, MPI_Comm ranks);
  ~RowWriter();

  /// Independent of other ranks. Writes the results, syncs, writes the statuses, and syncs again.
  void write(std::vector<EndedRow> rows);

  /// False if the file has been deleted, moved or replaced. Throws if it has been overwritten, as write() does.
  bool is_in_place() const;

  /// A name for the open file, even if it has no other.
  std::filesystem::path open_file() const;

 private:
  struct OpenFile;
  std::unique_ptr<OpenFile> file_;
};

}  // namespace infodim
