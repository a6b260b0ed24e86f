#include "files/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "base/error.hpp"

namespace infodim {
namespace {

BadInput damaged_header(std::string_view key) {
  return BadInput{fmt::format("its header has no valid '{}'; save it again with numpy.save", key)};
}

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

/// The text from the key's value on.
std::string_view value_of(std::string_view text, std::string_view key) {
  const size_t at = text.find(key);
  if (at == std::string_view::npos) throw damaged_header(key);
  text.remove_prefix(at + key.size());
  skip(text, "'\" ");
  if (!text.starts_with(':')) throw damaged_header(key);
  skip(text, ": ");
  return text;
}

size_t take_number(std::string_view& text, std::string_view key) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) throw damaged_header(key);
  text.remove_prefix(end - text.data());
  return number;
}

void read_type(std::string_view text, bool or_words, NpyHeader& header) {
  if (text.starts_with('[')) throw BadInput("it holds records with named fields; save one plain array of numbers");
  skip(text, "'\"");
  header.big_endian = text.starts_with('>');
  skip(text, "<>|=");
  if (text.empty()) throw damaged_header("descr");
  header.kind = text[0];
  if (header.kind == 'c') throw BadInput("it holds complex numbers; save the real and imaginary parts as columns");
  if (header.kind == 'O')
    throw BadInput("it holds Python objects, as ragged lists do; save one rectangular array of numbers");
  if (std::string_view(or_words ? "fiubU" : "fiub").find(header.kind) == std::string_view::npos) {
    throw BadInput("it holds text, dates or raw bytes; save an array of numbers");
  }
  text.remove_prefix(1);
  header.item_bytes = take_number(text, "descr");
}

std::string preamble(const char* type, const std::string& shape) {
  constexpr char length = 118;  // Which aligns the values to 64 bytes.
  const std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, shape);
  return std::string("\x93NUMPY\1\0", 8) + length + '\0' + fmt::format("{:<{}}\n", text, length - 1);
}

}  // namespace

NpyHeader parse_npy_header(std::string_view text, bool or_words) {
  NpyHeader header;
  read_type(value_of(text, "descr"), or_words, header);
  const std::string_view order = value_of(text, "fortran_order");
  header.column_major = order.starts_with("True");
  if (!header.column_major && !order.starts_with("False")) throw damaged_header("fortran_order");
  std::string_view shape = value_of(text, "shape");
  if (!shape.starts_with('(')) throw damaged_header("shape");
  for (skip(shape, "( "); !shape.starts_with(')'); skip(shape, "L, ")) {  // Python 2 wrote 3L.
    header.shape.push_back(take_number(shape, "shape"));
  }
  return header;
}

std::string npy_preamble(const std::vector<size_t>& shape, const char* type) {
  return preamble(type, fmt::to_string(fmt::join(shape, ", ")));
}

std::string npy_mask_preamble(size_t rows) { return preamble("|b1", fmt::format("{},", rows)); }

}  // namespace infodim
