#include "data/recordings/kinds.hpp"

#include <string_view>
#include <unordered_map>

#include "base/interrupt.hpp"

namespace infodim {

Kinds kinds_of(const std::vector<size_t>& hashes) {
  Kinds kinds;
  std::unordered_map<size_t, int> numbers;
  for (const size_t hash : hashes) {
    const auto [known, is_new] = numbers.try_emplace(hash, kinds.size());
    if (is_new) kinds.counts.push_back(0);
    ++kinds.counts[kinds.of.emplace_back(known->second)];
  }
  return kinds;
}

Kinds kinds_of(const View& view, int first, int step) {
  std::vector<size_t> hashes;
  std::vector<float> values(view.width);
  for (int row = 0; row < view.rows; ++row) {
    throw_if_interrupted();
    view.read(row, values.data());
    size_t count = 0;
    for (int column = first; column < view.width; column += step) values[count++] = values[column];
    hashes.push_back(
        std::hash<std::string_view>()({reinterpret_cast<const char*>(values.data()), sizeof(float) * count}));
  }
  return kinds_of(hashes);
}

Kinds crossed(const Kinds& left, const Kinds& right) {
  std::vector<size_t> codes(left.of.size());
  for (size_t i = 0; i < codes.size(); ++i) codes[i] = size_t{1} * left.of[i] * right.size() + right.of[i];
  return kinds_of(codes);
}

}  // namespace infodim
