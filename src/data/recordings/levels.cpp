#include "data/recordings/levels.hpp"

namespace infodim {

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
