// Labels as a recording, with a column for each category.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "files/array.hpp"
#include "files/labels.hpp"
#include "files/recording.hpp"

namespace infodim {
namespace {

constexpr size_t most_categories = 1000;

/// Empty unless each row has a single 1 among zeros.
std::optional<Labels> one_hot_labels(const std::string& name, Header header) try {
  const Array array = open_array(name, {header});
  if (array.shape.size() != 2 || array.shape[0] < 2 || array.shape[1] < 2) return std::nullopt;
  const std::vector<double> values = array.values();
  const auto width = static_cast<ptrdiff_t>(array.shape[1]);
  Labels labels;
  std::map<size_t, int> places;
  for (auto row = values.begin(); row != values.end(); row += width) {
    const ptrdiff_t hot = std::find(row, row + width, 1) - row;
    if (hot == width || std::count(row, row + width, 0) != width - 1) return std::nullopt;
    const auto [place, is_new] = places.try_emplace(hot, places.size());
    if (is_new)
      labels.names.push_back(array.column_labels.empty() ? fmt::to_string(hot + 1) : array.column_labels[hot]);
    labels.values.push_back(place->second);
  }
  return labels;
} catch (const BadInput&) {
  return std::nullopt;  // As for words.
}

}  // namespace

Recording read_categories(const std::string& name, Header header) {
  std::optional<Labels> hot = one_hot_labels(name, header);
  const auto [columns, notes] = hot ? LabelColumns{{std::move(*hot)}} : read_labels(name, 1, header);
  const auto& [names, values] = columns[0];
  if (names.size() < 2 || names.size() > std::min(most_categories, values.size() / 2)) {
    throw BadInput(fmt::format("{}: its {} labels take {} values; categories must be from 2 to {}, and must recur",
                               name, values.size(), names.size(), most_categories));
  }
  check_size(name, values.size(), names.size(), sizeof(float));
  Recording recording{.name = name,
                      .shape = {values.size()},
                      .rows = static_cast<int>(values.size()),
                      .width = static_cast<int>(names.size()),
                      .are_categories = true,
                      .incomplete = std::vector<bool>(values.size()),
                      .notes = notes,
                      .column_labels = names};
  recording.values.resize(values.size() * names.size());
  for (size_t row = 0; row < values.size(); ++row) recording.values[row * names.size() + values[row]] = 1;
  return recording;
}

bool looks_like_categories(const Recording& recording) {
  if (recording.width != 1 || !recording.whole_numbers || recording.are_categories) return false;
  std::set<float> seen;
  for (int row = 0; row < recording.rows && seen.size() <= 32; ++row) seen.insert(recording.at(row, 0));
  return seen.size() >= 3 && seen.size() <= std::min(32, recording.rows / 2);
}

}  // namespace infodim
