// The header of NumPy's .npy format: the text of a Python dictionary.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace infodim {

struct NpyHeader {
  char kind = 'f';  ///< f, i, u or b: real, signed, unsigned or Boolean.
  size_t item_bytes = 8;
  bool big_endian = false, column_major = false;
  std::vector<size_t> shape;

  bool operator==(const NpyHeader&) const = default;
};

/// Throws BadInput, with the reason, unless it describes real, integer or Boolean values. With `or_words` the kind
/// may be U too, and the size then counts letters of four bytes.
NpyHeader parse_npy_header(std::string_view text, bool or_words = false);

/// Everything before the values, for a row-major array of two axes or more.
std::string npy_preamble(const std::vector<size_t>& shape, const char* type);
inline std::string npy_preamble(size_t rows, size_t columns) { return npy_preamble({rows, columns}, "<f4"); }

/// Likewise for one axis of Booleans, a byte each.
std::string npy_mask_preamble(size_t rows);

}  // namespace infodim
