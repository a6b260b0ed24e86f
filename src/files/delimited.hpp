// Reads columns of numbers from delimited text, as programs and spreadsheets save it. It refuses rather than guesses.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace infodim {

inline constexpr size_t most_delimited_bytes = size_t{1} << 30;

struct NumberTable {
  std::vector<std::string> names;  ///< From the header; empty for a column without one.
  std::vector<size_t> columns;     ///< Where each stands in the file, from 1.
  std::vector<size_t> lines;       ///< Of each row, from 1.
  std::vector<double> values;      ///< Row by row.

  double at(size_t row, size_t column) const { return values[row * columns.size() + column]; }
};

/// What becomes of an empty, NA, nan or inf cell: a refusal, or NaN.
enum class Missing { refused, allowed };

/// `wanted` holds names, or numbers from 1, or ranges such as 3-17. If it is empty, the first `most` columns are read,
/// passing over empty ones and an unnamed index. Throws BadInput with the file, the line, the cell and the remedy.
NumberTable read_delimited(const std::filesystem::path& path, const std::vector<std::string>& wanted = {},
                           size_t most = SIZE_MAX, Missing missing = Missing::refused);

/// Without a byte-order mark. The message of a BadInput leaves out the file.
std::string read_text(const std::filesystem::path& path);

/// read_delimited() for text in memory, whose messages leave out the file.
NumberTable read_table(std::string_view text, const std::vector<std::string>& wanted, size_t most, Missing missing);

}  // namespace infodim
