#include "files/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <unordered_map>

#include "base/error.hpp"
#include "base/value.hpp"
#include "files/array.hpp"
#include "files/delimited.hpp"
#include "files/delimited_cells.hpp"

namespace infodim {
namespace {

using delimited::Cells;

class Numbering {
 public:
  void add(const std::string& label) {
    const auto [place, is_new] = places_.try_emplace(label, places_.size());
    if (is_new) labels.names.push_back(label);
    labels.values.push_back(place->second);
  }

  Labels labels;

 private:
  std::unordered_map<std::string, int> places_;
};

BadInput wrong_width(size_t found, size_t count) {
  return BadInput{
      fmt::format("it has {} columns of labels, not {}; in text, choose them by adding :NAME,NAME or :1,2 to the path",
                  found, count)};
}

std::vector<size_t> chosen_columns(const Cells& first, const std::vector<std::string>& wanted, size_t count) {
  std::vector<size_t> columns;
  for (size_t i = first.size() > count && first[0].empty() ? 1 : 0; wanted.empty() && i < first.size(); ++i) {
    if (!first[i].empty()) columns.push_back(i);
  }
  for (const std::string& name : wanted) {
    const double number = parse_number(name).value_or(std::ranges::find(first, name) - first.begin() + 1);
    if (number < 1 || number > first.size())
      throw BadInput(fmt::format("there is no column '{}'; {}", name, suggest(name, first)));
    columns.push_back(number - 1);
  }
  if (columns.size() != count) throw wrong_width(columns.size(), count);
  return columns;
}

void read_words(const ArrayName& name, std::vector<Numbering>& numberings) {
  const std::string text = read_text(name.path);
  const std::vector<delimited::Line> lines = delimited::rows_of(text);
  if (lines.empty()) throw BadInput("it holds no labels");
  const auto width_by = [&](char separator) {
    return delimited::split(lines[lines.size() / 2].text, separator).size();
  };
  const std::string_view separators = numberings.size() > 1 ? "\t;|, " : "\t;|,";
  const auto found = std::ranges::find_if(separators, [&](char separator) { return width_by(separator) > 1; });
  const char separator = found == separators.end() ? ',' : *found;
  const auto cells_of = [&](const delimited::Line& line) { return delimited::split(line.text, separator); };
  const auto is_title = [&](const delimited::Line& line) {
    const Cells cells = cells_of(line);
    return numberings.size() > 1 && cells.size() - std::ranges::count(cells, "") == 1 &&
           (cells.size() == 1 || cells[0].find_first_of(" =") != std::string::npos);
  };
  auto first = std::find_if_not(lines.begin(), lines.end() - 1, is_title);
  const Cells top = cells_of(*first);
  const std::vector<size_t> columns = chosen_columns(top, name.columns(), numberings.size());
  const auto recurs = [&](const delimited::Line& line) {
    const Cells cells = cells_of(line);
    return std::ranges::any_of(
        columns, [&](size_t c) { return c < cells.size() && (cells[c] == top[c] || delimited::cell_number(top[c])); });
  };
  if (first + 1 != lines.end() && std::none_of(first + 1, lines.end(), recurs)) ++first;
  for (; first != lines.end(); ++first) {
    const Cells cells = cells_of(*first);
    if (cells.size() != top.size())
      throw BadInput(fmt::format("line {} has {} cells, and the first has {}; fill every cell", first->number,
                                 cells.size(), top.size()));
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string& cell = cells[columns[i]];
      if (cell.empty() ||
          (delimited::marks_missing(cell) && !boost::iequals(cell, "none") && !boost::iequals(cell, "null")))
        throw BadInput(fmt::format("line {}, column {} has no label; give it one, or remove the line", first->number,
                                   columns[i] + 1));
      const std::optional<double> number = delimited::cell_number(cell);
      numberings[i].add(number && std::abs(*number) < 1e15 && cell.find_first_of(".,") != std::string::npos
                            ? to_text(*number)
                            : cell);
    }
  }
}

}  // namespace

std::vector<Labels> read_labels(const std::string& name, size_t count) {
  std::vector<Numbering> numberings(count);
  const ArrayName parts(name);
  const std::vector<double> values = parts.is_text() ? std::vector<double>() : open_array(name).values();
  try {
    if (parts.is_text()) {
      read_words(parts, numberings);
    } else if (const std::vector<size_t> shape = open_array(name).shape;
               count > 1 ? shape.size() != 2 || shape[1] != count : std::ranges::max(shape) != values.size()) {
      throw wrong_width(values.size() / shape[0], count);
    }
    for (size_t i = 0; i < values.size(); ++i) {
      if (!std::isfinite(values[i]))
        throw BadInput(fmt::format("row {} holds {}; give it a label, or remove the row", i / count + 1, values[i]));
      numberings[i % count].add(to_text(values[i]));
    }
  } catch (const BadInput& error) {
    throw BadInput(parts.path.string() + ": " + error.what());
  }
  std::vector<Labels> columns(count);
  std::ranges::transform(numberings, columns.begin(), [](Numbering& own) { return std::move(own.labels); });
  return columns;
}

}  // namespace infodim
