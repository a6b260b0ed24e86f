// Columns of labels, which may be numbers or words.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "files/array.hpp"

namespace infodim {

struct Labels {
  std::vector<std::string> names;  ///< In order of first appearance.
  std::vector<int> values;         ///< Each row's, as a place among those.
};

struct LabelColumns {
  std::vector<Labels> columns;
  std::vector<std::string> notes;
};

/// `name` is as for open_array(), and must have `count` columns. Throws BadInput, also for labels that differ only by
/// case or spaces.
LabelColumns read_labels(const std::string& name, size_t count, Header header);

/// Visits each row's `count` labels in delimited text, with whole numbers in one spelling. `wanted` is as in a
/// TableRequest, or empty for all columns. A first row of words that never recur is a header. Returns a note if that
/// row could be either. Throws BadInput. Both leave out the file's name.
std::string visit_labels(std::string_view text, const std::vector<std::string>& wanted, size_t count, Header header,
                         const std::function<void(const std::string& label)>& visit);

}  // namespace infodim
