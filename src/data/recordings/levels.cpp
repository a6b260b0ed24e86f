#include "data/recordings/levels.hpp"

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

std::optional<Levels> levels_of(const View& view, size_t most) {
  Levels levels(view.width);
  std::vector<float> values(view.width);
  for (int row = 0; row < view.rows; ++row) {
    view.read(row, values.data());
    for (int column = 0; column < view.width; ++column) {
      std::vector<float>& own = levels[column];
      const auto place = std::ranges::lower_bound(own, values[column]);
      if (place == own.end() || *place != values[column]) own.insert(place, values[column]);
      if (own.size() > most) return std::nullopt;
    }
  }
  return levels;
}

int coded_width(const Levels& levels) {
  int width = 0;
  for (const std::vector<float>& own : levels) width += std::max<int>(own.size() - 1, 1);
  return width;
}

View coded(const View& view, const Levels& levels) {
  View bits{view.rows, coded_width(levels)};
  bits.bits.resize(size_t{1} * bits.rows * bits.words());
  std::vector<float> values(view.width);
  for (size_t row = 0; row < view.rows; ++row) {
    view.read(row, values.data());
    for (int column = 0, first = 0; column < view.width; first += std::max<int>(levels[column++].size() - 1, 1)) {
      const int level = std::ranges::lower_bound(levels[column], values[column]) - levels[column].begin(),
                bit = first + level - 1;
      if (level > 0) bits.bits[row * bits.words() + bit / 64] |= uint64_t{1} << (bit % 64);
    }
  }
  return bits;
}

}  // namespace infodim
