// Finds columns of labels, which may be numbers or words, in delimited text.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace infodim {

/// Visits each row's `count` labels in turn, with numbers in one spelling. `wanted` holds names or numbers from 1, or
/// is empty for all columns. A first row of words that never recur is a header. Throws BadInput, without the file's
/// name.
void visit_labels(std::string_view text, const std::vector<std::string>& wanted, size_t count,
                  const std::function<void(const std::string& label)>& visit);

}  // namespace infodim
