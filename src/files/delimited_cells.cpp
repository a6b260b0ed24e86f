#include "files/delimited_cells.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <span>

#include "base/value.hpp"

namespace infodim::delimited {
namespace {

constexpr std::string_view blanks = " \t", no_break_space = "\xC2\xA0", minus_sign = "\xE2\x88\x92";
constexpr size_t sampled_lines = 200;

std::string_view trim(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {blanks.substr(0, 1), blanks.substr(1), no_break_space}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

size_t count_numbers(const Cells& cells) {
  return std::ranges::count_if(cells, [](const std::string& cell) { return cell_number(cell) || marks_missing(cell); });
}

/// The separator that yields the most numbers, and then the fewest other cells. Of equals the earlier wins, since a
/// comma may also be a decimal mark.
char best_separator(std::span<const Line> sample) {
  return std::ranges::max(std::string_view("\t;|, "), {}, [&](char separator) {
    ptrdiff_t numbers = 0, others = 0;
    for (const Line& line : sample) {
      const Cells cells = split(line.text, separator);
      const ptrdiff_t own = count_numbers(cells);
      numbers += own;
      others += std::ssize(cells) - own - std::ranges::count(cells, "");
    }
    return std::pair(numbers, -others);
  });
}

/// Spreadsheets pad rows with empty cells.
size_t filled_width(const Cells& cells) {
  return cells.rend() -
         std::find_if(cells.rbegin(), cells.rend(), [](const std::string& cell) { return !cell.empty(); });
}

/// pandas names unnamed columns 0, 1, 2. That passes for data only among other small whole numbers.
bool is_counting(const Cells& cells, std::span<const Line> later, char separator) {
  const size_t start = cells[0].empty() ? 1 : 0;
  for (size_t i = start; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i - start)) return false;
  }
  const auto has_fraction = [&](const std::string& cell) { return cell.find_first_of(".,") != std::string::npos; };
  return start == 1 || cells.size() > 5 ||
         (!later.empty() && std::ranges::all_of(split(later[0].text, separator), has_fraction));
}

}  // namespace

bool is_comment(std::string_view line) {
  line = trim(line);
  return (line.starts_with('#') && !line.starts_with("#N/A") && !line.starts_with("#DIV/0!")) ||
         line.starts_with('%') || line.starts_with("//");
}

std::vector<Line> filled_lines(std::string_view text) {
  std::vector<Line> lines;
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = text.substr(0, end);
    if (trim(line).find_first_not_of(" \t,;|\"") != std::string_view::npos) lines.push_back({number, line});
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

std::vector<Line> without_comments(std::vector<Line> lines) {
  std::erase_if(lines, [](const Line& line) { return is_comment(line.text); });
  return lines;
}

std::span<const Line> middle_of(std::span<const Line> rows) {
  return rows.subspan(rows.size() / 2, std::min((rows.size() + 1) / 2, sampled_lines));
}

bool marks_missing(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  constexpr std::string_view marks[] = {"na",   "n/a",  "nan",  "inf",     "infinity",
                                        "null", "none", "#n/a", "#div/0!", "<na>"};
  return std::ranges::any_of(marks,
                             [&](std::string_view mark) { return boost::iequals(cell, mark, std::locale::classic()); });
}

Cells split(std::string_view line, char separator, Content content) {
  Cells cells;
  std::string cell;
  bool quoted = false, begun = false;
  const auto finish = [&] {
    if (separator != ' ' || begun) cells.emplace_back(trim(cell));
    cell.clear();
    begun = false;
  };
  for (size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    const bool is_blank = blanks.find(letter) != std::string_view::npos;
    if (letter == '"' && quoted && line.substr(i + 1).starts_with('"')) {
      cell += line[++i];
    } else if (letter == '"' && (quoted || !begun)) {
      quoted = !quoted;
      begun = true;
    } else if (!quoted && (separator == ' ' ? is_blank : letter == separator)) {
      finish();
    } else if (!quoted && letter == '#' && i > 0 && (line[i - 1] == ' ' || (separator == ' ' && !begun)) &&
               (content == Content::numbers || line.substr(i + 1).starts_with(' '))) {
      break;
    } else {
      cell += letter;
      begun = begun || !is_blank;
    }
  }
  finish();
  return cells;
}

std::optional<double> cell_number(std::string_view cell) {
  if (const std::optional<double> plain = parse_number(cell)) return plain;
  if (cell.ends_with(',')) return std::nullopt;  // That is a separator.
  std::string spelt(cell);
  for (size_t at = 0; (at = spelt.find(minus_sign, at)) != std::string::npos;)
    spelt.replace(at, minus_sign.size(), "-");
  std::ranges::replace(spelt, ',', '.');
  std::ranges::replace_if(
      spelt, [](char letter) { return letter == 'D' || letter == 'd'; }, 'e');
  return parse_number(spelt);
}

Layout find_layout(std::string_view text) {
  const std::vector<Line> lines = filled_lines(text);
  const std::vector<Line> rows = without_comments(lines);
  if (rows.empty()) return {};
  const std::span<const Line> sample = middle_of(rows);
  Layout layout{best_separator(sample)};
  std::vector<std::pair<size_t, size_t>> shapes;
  for (const Line& line : sample) {
    const Cells cells = split(line.text, layout.separator);
    shapes.emplace_back(count_numbers(cells), filled_width(cells));
  }
  std::ranges::sort(shapes);
  const size_t numbers = shapes[shapes.size() / 2].first, width = shapes[shapes.size() / 2].second;
  if (numbers == 0) return layout;

  // A first row with a bad cell is still data, and so is refused instead of passing for the header.
  auto first = std::ranges::find_if(rows, [&](const Line& line) {
    const Cells cells = split(line.text, layout.separator);
    const size_t own = count_numbers(cells);
    if (cell_number(cells.empty() ? "" : cells[0]))
      return filled_width(cells) == width || own * 2 > filled_width(cells);
    return own * 2 >= numbers && filled_width(cells) == width;
  });
  if (first != rows.end() &&
      is_counting(split(first->text, layout.separator), {first + 1, rows.end()}, layout.separator))
    ++first;
  layout.data.assign(first, rows.end());
  if (layout.data.empty()) return layout;

  for (const Line& line : lines) {
    if (line.number >= first->number) break;
    if (is_comment(line.text)) continue;
    Cells cells = split(line.text, layout.separator);
    layout.short_header = filled_width(cells) >= 3 && filled_width(cells) < width ? line.text : "";
    if (filled_width(cells) + 1 >= width) layout.headers.push_back(std::move(cells));
  }
  // numpy and gnuplot put the names in a comment.
  const auto above = std::ranges::find(lines, first->number, &Line::number);
  if (layout.headers.empty() && above != lines.begin() && is_comment(above[-1].text)) {
    const std::string_view comment = above[-1].text;
    Cells cells =
        split(comment.substr(std::min(comment.find_first_not_of(" \t#%/"), comment.size())), layout.separator);
    if (cells.size() == width && count_numbers(cells) == 0) layout.headers.push_back(std::move(cells));
  }
  return layout;
}

}  // namespace infodim::delimited
