// Finds columns of labels, which may be numbers or words, in delimited text.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "files/header.hpp"

namespace infodim {

/// Visits each row's `count` labels in turn, with whole numbers in one spelling. `wanted` holds names or numbers from
/// 1, or is empty for all columns. A first row of words that never recur is a header. Returns a note if that row could
/// be either. Throws BadInput. Both leave out the file's name.
std::string visit_labels(std::string_view text, const std::vector<std::string>& wanted, size_t count, Header header,
                         const std::function<void(const std::string& label)>& visit);

}  // namespace infodim
