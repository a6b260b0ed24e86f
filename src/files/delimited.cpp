#include "files/delimited.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>

#include "base/error.hpp"
#include "base/value.hpp"
#include "files/delimited_cells.hpp"
#include "files/naming.hpp"

namespace infodim {
namespace {

using delimited::Cells;
using delimited::Layout;

/// The row of names, padded to the data's width. Where there are several, units follow the names and titles precede.
Cells names_of(const Layout& layout, const Cells& first) {
  const size_t width = first.size();
  const auto fit = [&](const Cells& cells) {
    const auto filled = std::ranges::count_if(cells, [](const std::string& cell) { return !cell.empty(); });
    return std::pair(cells.size() == width, filled);
  };
  Cells names = layout.headers.empty() ? Cells() : std::ranges::max(layout.headers, {}, fit);
  // R leaves the header one short, for its row names.
  if (names.size() + 1 == width && !first.back().empty() && layout.data[0].text.starts_with('"'))
    names.insert(names.begin(), "");
  if (names.size() != width && (names.size() + 1 != width || !first.back().empty())) names.clear();
  // A header of fewer names than there are cells betrays decimal commas between commas.
  if (layout.separator == ',' && !layout.short_header.empty() && names.empty()) {
    throw BadInput(
        fmt::format("line {} has {} cells, but the header '{:.60}' has fewer; name every column, and use decimal "
                    "points between commas",
                    layout.data[0].number, width, layout.short_header));
  }
  names.resize(width);
  return names;
}

size_t find_column(const std::string& wanted, const Cells& names, const Layout& layout) {
  std::vector<Cells> rows = {names};
  std::ranges::copy_if(layout.headers, std::back_inserter(rows),
                       [&](const Cells& row) { return row.size() == names.size(); });
  for (const Cells& row : rows) {
    const auto count = std::ranges::count(row, wanted);
    if (count > 1) throw BadInput(fmt::format("{} columns are named '{}'; give a number instead", count, wanted));
    if (count == 1) return std::ranges::find(row, wanted) - row.begin();
  }
  const double number = parse_number(wanted).value_or(0);
  if (number >= 1 && number <= names.size() && number == static_cast<size_t>(number)) return number - 1;
  Cells known = names;
  std::erase(known, "");
  throw BadInput(fmt::format("there is no column '{}'; {}", wanted,
                             known.empty() || parse_number(wanted)
                                 ? fmt::format("give a number from 1 to {}", names.size())
                                 : suggest(wanted, known)));
}

void add_columns(const std::string& wanted, const Cells& names, const Layout& layout, std::vector<size_t>& columns) {
  const size_t dash = wanted.find('-', 1);
  const bool is_range = dash != std::string::npos && wanted.find_first_not_of("0123456789-") == std::string::npos &&
                        std::ranges::count(names, wanted) == 0;
  const size_t first = find_column(is_range ? wanted.substr(0, dash) : wanted, names, layout);
  const size_t last = is_range ? find_column(wanted.substr(dash + 1), names, layout) : first;
  if (last < first) throw BadInput(fmt::format("the columns {} run backwards; write the lower number first", wanted));
  for (size_t column = first; column <= last; ++column) columns.push_back(column);
}

std::vector<size_t> first_columns(const Cells& names, const Layout& layout, size_t most) {
  std::vector<bool> filled(names.size());
  for (size_t row = 0; row < std::min(layout.data.size(), 100UL); ++row) {
    const Cells cells = delimited::split(layout.data[row].text, layout.separator);
    for (size_t c = 0; c < std::min(cells.size(), names.size()); ++c) filled[c] = filled[c] || !cells[c].empty();
  }
  const bool has_index = names.size() > 1 && names[0].empty() && !names[1].empty();
  std::vector<size_t> columns;
  for (size_t c = has_index ? 1 : 0; c < names.size() && columns.size() < most; ++c) {
    if (filled[c] || !names[c].empty()) columns.push_back(c);
  }
  return columns;
}

/// Watches for a mark that might group thousands instead of starting decimals.
class DecimalMarks {
 public:
  void see(const std::string& cell, size_t line) {
    const size_t mark = cell.find_first_of(".,");
    if (mark == std::string::npos) return;
    std::string& first = cell[mark] == ',' ? comma_ : point_;
    if (first.empty()) first = fmt::format("'{}' on line {}", cell, line);
    const size_t start = cell.find_first_not_of("+-");
    const bool may_group = cell[start] != '0' && mark > start && mark - start <= 3 && cell.size() == mark + 4 &&
                           cell.find_first_not_of("0123456789", mark + 1) == std::string::npos;
    if (cell[mark] == ',' && !may_group) comma_is_decimal_ = true;
  }

  void check() const {
    if (!comma_.empty() && !point_.empty()) {
      throw BadInput(fmt::format("{} has a comma but {} a point; use one decimal mark, and none between thousands",
                                 comma_, point_));
    }
    if (!comma_.empty() && !comma_is_decimal_) {
      throw BadInput(fmt::format(
          "the comma of {} may mark decimals or thousands; use decimal points, and no mark between thousands", comma_));
    }
  }

 private:
  std::string comma_, point_;
  bool comma_is_decimal_ = false;
};

void check_width(const Cells& cells, const Cells& first, const delimited::Line& line, const Layout& layout) {
  const auto is_empty = [](const std::string& cell) { return cell.empty(); };
  // Padding is harmless, but a cell more or less may have shifted its neighbours.
  const Cells& longer = cells.size() > first.size() ? cells : first;
  if (std::all_of(longer.begin() + std::min(cells.size(), first.size()), longer.end(), is_empty)) return;
  throw BadInput(
      fmt::format("line {} has {} cells, but line {} has {}; fill every cell, and put # before any note: {:.60}",
                  line.number, cells.size(), layout.data[0].number, first.size(), line.text));
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw BadInput(fmt::format("cannot open it: {}", std::strerror(errno)));
  if (std::filesystem::is_directory(path)) throw BadInput("it is a folder; name a file");
  std::string text;
  for (std::array<char, 65536> block{}; file.read(block.data(), block.size()).gcount() > 0;) {
    const std::string_view part(block.data(), file.gcount());
    if (part.find('\0') != std::string_view::npos) {
      throw BadInput("it is binary or UTF-16, not plain text; save it as CSV in UTF-8");
    }
    if (text.append(part).size() > most_delimited_bytes)
      throw BadInput("it is larger than the limit of 1 GiB; thin it");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

NumberTable read_table(std::string_view text, const std::vector<std::string>& wanted, size_t most, Missing missing) {
  const Layout layout = delimited::find_layout(text);
  if (layout.data.empty())
    throw BadInput("it holds no rows of numbers; separate them by commas, semicolons, tabs or spaces");
  const Cells first = delimited::split(layout.data[0].text, layout.separator);
  const Cells names = names_of(layout, first);
  std::vector<size_t> columns = wanted.empty() ? first_columns(names, layout, most) : std::vector<size_t>();
  for (const std::string& name : wanted) add_columns(name, names, layout, columns);
  if (columns.empty()) throw BadInput("it has no columns of numbers");

  NumberTable table;
  for (const size_t column : columns) {
    table.names.push_back(names[column]);
    table.columns.push_back(column + 1);
  }
  DecimalMarks marks;
  table.values.reserve(std::min(layout.data.size() * columns.size(), text.size()));
  for (const delimited::Line& line : layout.data) {
    Cells cells = delimited::split(line.text, layout.separator);
    // Files joined end to end. Names that are numbers could be a row of data as well.
    if (std::ranges::find(layout.headers, cells) != layout.headers.end() && !delimited::cell_number(cells.back()))
      continue;
    check_width(cells, first, line, layout);
    cells.resize(first.size());
    for (const size_t column : columns) {
      const std::optional<double> value = delimited::cell_number(cells[column]);
      if (!value && missing == Missing::allowed && (cells[column].empty() || delimited::marks_missing(cells[column]))) {
        table.values.push_back(NAN);
        continue;
      }
      if (!value) {
        throw BadInput(
            fmt::format("line {}, column {} {}; give a finite number, put # before the line, or choose other columns",
                        line.number, names[column].empty() ? fmt::to_string(column + 1) : "'" + names[column] + "'",
                        cells[column].empty() ? "is empty" : fmt::format("holds '{:.40}'", cells[column])));
      }
      marks.see(cells[column], line.number);
      table.values.push_back(*value);
    }
    table.lines.push_back(line.number);
  }
  marks.check();
  return table;
}

NumberTable read_delimited(const std::filesystem::path& path, const std::vector<std::string>& wanted, size_t most,
                           Missing missing) {
  return naming(path, [&] { return read_table(read_text(path), wanted, most, missing); });
}

}  // namespace infodim
