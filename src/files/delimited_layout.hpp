// Finds the separator of delimited text, its header, the names of its rows and its rows of data.
#pragma once

#include "files/delimited_cells.hpp"
#include "files/header.hpp"

namespace infodim::delimited {

struct Layout {
  char separator = ' ';           ///< A space stands for any run of spaces and tabs.
  std::vector<Cells> headers;     ///< The rows above the data that are as wide as it, top first: names, units.
  std::string_view short_header;  ///< The row just above the data, if it has several names, but too few.
  size_t name_columns = 0;        ///< The first so many columns name the rows.
  std::vector<Line> data;         ///< Without comments and blank lines, but with rows of empty cells among the others.
  size_t empty_rows_after = 0;    ///< Spreadsheets pad a table with those.
  std::string doubt;              ///< How a first row that could be a header or data was taken.
};

/// The result points into `text`. Its data are empty if no line holds numbers. Throws BadInput if the first row is as
/// likely a header as data.
Layout find_layout(std::string_view text, Header header);

/// The sentence for a first row that could be either.
std::string doubt_about(const Line& first, bool is_header);

}  // namespace infodim::delimited
