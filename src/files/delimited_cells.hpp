// Cuts delimited text into cells, and finds its separator, its header and its first row of data.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace infodim::delimited {

struct Line {
  size_t number;  ///< From 1.
  std::string_view text;
};

using Cells = std::vector<std::string>;

struct Layout {
  char separator = ' ';           ///< A space stands for any run of spaces and tabs.
  std::vector<Cells> headers;     ///< The rows above the data that are as wide as it, top first: names, units.
  std::string_view short_header;  ///< The row just above the data, if it has three names or more, but too few.
  std::vector<Line> data;         ///< Without comments and empty rows.
};

/// Those that hold more than blanks and separators.
std::vector<Line> filled_lines(std::string_view text);

bool is_comment(std::string_view line);
std::vector<Line> without_comments(std::vector<Line> lines);

/// Some rows from the middle of a file, which show what a row of data looks like.
std::span<const Line> middle_of(std::span<const Line> rows);

/// A label may be `cell #2`, so among labels only a # with a blank after it starts a trailing comment.
enum class Content { numbers, labels };

/// Trims and unquotes each cell, and drops a trailing comment.
Cells split(std::string_view line, char separator, Content content = Content::numbers);

/// With a decimal point or a decimal comma, Fortran's D for E, or a typographic minus.
std::optional<double> cell_number(std::string_view cell);

/// NA, nan, inf, #N/A and their like.
bool marks_missing(std::string_view cell);

/// The result points into `text`. Its data are empty if no line holds numbers.
Layout find_layout(std::string_view text);

}  // namespace infodim::delimited
