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

void visit_numbers(const std::string& name, size_t count, const std::function<void(const std::string&)>& visit) {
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
}

}  // namespace

std::vector<Labels> read_labels(const std::string& name, size_t count) {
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
  if (parts.is_text()) {
    naming(parts.path, [&] { visit_labels(read_text(parts.path), parts.columns(), count, add); });
  } else {
    visit_numbers(name, count, add);
  }
  return columns;
}

}  // namespace infodim
