#include "files/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/conversion.hpp>
#include <boost/locale/generator.hpp>
#include <cctype>
#include <cmath>
#include <sstream>
#include <unordered_map>

#include "base/error.hpp"
#include "base/value.hpp"
#include "files/array.hpp"
#include "files/delimited.hpp"
#include "files/delimited_cells.hpp"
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

const std::locale& unicode() {
  static const std::locale locale = boost::locale::generator()("en_US.UTF-8");
  return locale;
}

/// Bytes of another encoding stay, since they may be all that tells two labels apart.
std::string normalised(const std::string& label, boost::locale::norm_type form) {
  const bool is_ascii = std::ranges::all_of(label, [](unsigned char byte) { return byte < 128; });
  return is_ascii || valid_utf8(label) != label ? label : boost::locale::normalize(label, form, unicode());
}

/// In lower case and one form of Unicode, without a final full stop, and with only the spaces that part two numbers.
std::string plainest_spelling(const std::string& label) {
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  const std::string folded = valid_utf8(label) == label
                                 ? boost::locale::fold_case(normalised(label, boost::locale::norm_nfkc), unicode())
                                 : label;
  std::string plain;
  std::istringstream words(folded);
  for (std::string word; words >> word; plain += word) {
    if (!plain.empty() && is_digit(plain.back()) && is_digit(word[0])) plain += ' ';
  }
  if (plain.size() > 1 && plain.ends_with('.') && !plain.ends_with("..")) plain.pop_back();
  return plain;
}

/// Left and left may be one choice that two people typed, but A and a may be two alleles.
void refuse_near_twins(const Labels& labels, const std::string& name) {
  const auto first_row = [&](size_t place) {
    return std::ranges::find(labels.values, place) - labels.values.begin() + 1;
  };
  std::unordered_map<std::string, size_t> places;
  for (size_t place = 0; place < labels.names.size(); ++place) {
    const size_t twin = places.try_emplace(plainest_spelling(labels.names[place]), place).first->second;
    if (twin == place) continue;
    throw BadInput(fmt::format(
        "{}: the labels '{:.60}' (row {}) and '{:.60}' (row {}) differ only by case, spaces or the like; spell them "
        "alike, or, if "
        "they are two, rename one",
        name, labels.names[twin], first_row(twin), labels.names[place], first_row(place)));
  }
}

}  // namespace

LabelColumns read_labels(const std::string& name, size_t count, Header header) {
  std::vector<Labels> columns(count);
  std::vector<std::unordered_map<std::string, int>> places(count);
  size_t cells = 0;
  const auto add = [&](const std::string& typed) {
    const std::string label =
        normalised(typed, boost::locale::norm_nfc);  // An accent may be stored apart from its letter.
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
    for (const std::string& word : words) {
      const std::string label(delimited::trim(word));
      if (label.empty())
        throw BadInput(fmt::format("{}: row {} has no label; give it one, or remove the row", name, cells + 1));
      add(label);
    }
  } else {
    notes = visit_numbers(name, count, add);
  }
  for (const Labels& labels : columns) refuse_near_twins(labels, name);
  return {std::move(columns), notes};
}

}  // namespace infodim
