// Some columns of an array of any format.
#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/value.hpp"
#include "files/array.hpp"

namespace infodim {
namespace {

void mark(const std::string& wanted, const std::vector<std::string>& names, std::vector<bool>& kept) {
  const size_t dash = wanted.find('-', 1);
  const double first = parse_number(wanted.substr(0, dash)).value_or(0);
  const double last = dash == std::string::npos ? first : parse_number(wanted.substr(dash + 1)).value_or(0);
  const bool is_range = first >= 1 && first <= last && last <= kept.size() && first == std::floor(first) &&
                        std::ranges::count(names, wanted) == 0;
  bool found = false;
  for (size_t column = 0; column < kept.size(); ++column) {
    const bool matches = is_range ? column + 1 >= first && column + 1 <= last
                                  : !names.empty() && (names[column] == wanted ||
                                                       fnmatch(wanted.c_str(), names[column].c_str(), 0) == 0);
    if (matches) kept[column] = found = true;
  }
  if (found) return;
  throw BadInput(fmt::format("there is no column '{}'; give numbers from 1 to {}, as in :1-{}{:.400}", wanted,
                             kept.size(), kept.size(), names.empty() ? "" : ", or " + suggest(wanted, names)));
}

}  // namespace

Array with_columns(Array array, const std::vector<std::string>& wanted) {
  if (wanted.empty()) return array;
  const size_t width = array.shape.size() > 1 ? array.shape.back() : 1, all = array.size();
  std::vector<std::string> names, labels;
  for (const std::string& label : array.column_labels) names.push_back(label.substr(1, label.size() - 2));
  std::vector<bool> kept(width);
  for (const std::string& item : wanted) mark(item, names, kept);
  for (size_t column = 0; column < width; ++column) {
    if (kept[column]) labels.push_back(names.empty() ? fmt::to_string(column + 1) : array.column_labels[column]);
  }
  if (array.shape.size() > 1) array.shape.back() = labels.size();
  array.column_labels = std::move(labels);
  array.next = [=, next = std::move(array.next), run = array.column_major ? all / width : 1, done = size_t{0},
                values = std::vector<double>()]() mutable {
    for (values.clear(); values.empty();) {
      for (const double value : next()) {
        if (kept[done++ / run % width]) values.push_back(value);
      }
    }
    return std::span<const double>(values);
  };
  return array;
}

}  // namespace infodim
