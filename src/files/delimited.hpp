// Reads columns of numbers from delimited text, as programs and spreadsheets save it. It refuses rather than guesses.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "files/array.hpp"

namespace infodim {

inline constexpr size_t most_delimited_bytes = size_t{1} << 30;

struct NumberTable : Annotations {
  std::vector<std::string> names;  ///< From the header; empty for a column without one.
  std::vector<size_t> columns;     ///< Where each stands in the file, from 1.
  std::vector<double> values;      ///< Row by row.
  bool skips_words = false;        ///< Whether a named column of them was passed over.
  std::string spikes;              ///< If each row is one: all cells as plain CSV, behind the unit and the time.

  double at(size_t row, size_t column) const { return values[row * columns.size() + column]; }
};

/// What becomes of an empty, NA, nan or inf cell: a refusal, or NaN. Under the first, rows of only empty cells are
/// passed over.
enum class Missing { refused, allowed };

struct TableRequest {
  /// Names, patterns with * and ?, numbers from 1, or ranges such as 3-17. If it is empty, the first `most` columns are
  /// read, passing over empty ones, those of words, and those that name the rows.
  std::vector<std::string> wanted;
  size_t most = SIZE_MAX;
  Missing missing = Missing::refused;
  Header header = Header::automatic;
  bool are_samples = false;  ///< Then columns that count or time the rows are passed over too.
  bool is_binned = false;    ///< Then columns named unit and time make it a table of spikes.
};

/// The places of the `wanted` columns, which are as in a TableRequest. The first of the headers has a name for each
/// column, which may be empty; the others may name them too. Throws BadInput.
std::vector<size_t> choose_columns(const std::vector<std::string>& wanted,
                                   const std::vector<std::vector<std::string>>& headers);

/// Throws BadInput with the file, the line, the cell and the remedy.
NumberTable read_delimited(const std::filesystem::path& path, const TableRequest& request = {});

/// Without a byte-order mark. The message of a BadInput leaves out the file.
std::string read_text(const std::filesystem::path& path);

/// read_delimited() for text in memory, whose messages and notes leave out the file.
NumberTable read_table(std::string_view text, const TableRequest& request = {});

}  // namespace infodim
