#include "files/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/error.hpp"
#include "base/value.hpp"
#include "files/array.hpp"
#include "files/delimited.hpp"
#include "files/label_text.hpp"
#include "files/naming.hpp"

namespace infodim {
namespace {

/// Returns the array's notes.
std::vector<std::string> visit_numbers(const std::string& name, size_t count,
                                       const std::function<void(const std::string&)>& visit) {
  const Array array = open_array(name);
  if (count > 1 ? array.shape.size() != 2 || array.shape[1] != count : std::ranges::max(array.shape) != array.size()) {
    throw BadInput(fmt::format("{}: the array is {}; give it {} column{} of labels", name, describe_shape(array.shape),
                               count, count > 1 ? "s" : ""));
  }
  for (size_t cell = 0; const double value : array.values()) {
    if (!std::isfinite(value)) {
      throw BadInput(
          fmt::format("{}: row {} holds {}; give it a label, or remove the row", name, cell / count + 1, value));
    }
    visit(to_text(value));
    ++cell;
  }
  return array.notes;
}

}  // namespace

LabelColumns read_labels(const std::string& name, size_t count, Header header) {
  std::vector<Labels> columns(count);
  std::vector<std::unordered_map<std::string, int>> places(count);
  size_t cells = 0;
  const auto add = [&](const std::string& label) {
    const size_t column = cells++ % count;
    const auto [place, is_new] = places[column].try_emplace(label, places[column].size());
    if (is_new) columns[column].names.push_back(label);
    columns[column].values.push_back(place->second);
  };
  const ArrayName parts(name);
  std::vector<std::string> notes;
  if (parts.is_text()) {
    notes = {
        naming(parts.path, [&] { return visit_labels(read_text(parts.path), parts.columns(), count, header, add); })};
    std::erase(notes, "");
    name_notes(parts.path, notes);
  } else if (const std::vector<std::string> words = parts.words(); count == 1 && !words.empty()) {
    std::ranges::for_each(words, add);
  } else {
    notes = visit_numbers(name, count, add);
  }
  return {std::move(columns), notes};
}

}  // namespace infodim
