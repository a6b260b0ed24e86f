#include "lattice/splits.hpp"

namespace infodim::lattice {
namespace {

enum class Side { x, y, neither };

Side side_of(int L, Split split, int row, int column) {
  const int half = L / 2;
  if (split == Split::diagonal) return row + column < L ? Side::x : Side::y;
  if (split == Split::rows) return row < half ? Side::x : Side::y;
  if (row < half && column < half) return Side::x;
  return row >= L - half && column >= L - half ? Side::y : Side::neither;
}

}  // namespace

Halves split_sites(int L, Split split, Reduce reduce, int axes) {
  const auto side = [&](int row, int column) { return side_of(L, split, (row + L) % L, (column + L) % L); };
  Halves halves;
  for (int row = 0; row < L; ++row) {
    for (int column = 0; column < L; ++column) {
      const Side own = side(row, column);
      if (own == Side::neither) continue;
      const Side other = own == Side::x ? Side::y : Side::x;
      const bool touches = side(row - 1, column) == other || side(row + 1, column) == other ||
                           side(row, column - 1) == other || side(row, column + 1) == other;
      if (reduce == Reduce::none || touches) (own == Side::x ? halves.x : halves.y).push_back(row * L + column);
    }
  }
  for (std::vector<int>* sites : {&halves.x, &halves.y}) {
    const size_t in_layer = sites->size();
    for (size_t i = 0; axes == 3 && i < (L - 1) * in_layer; ++i) sites->push_back((*sites)[i] + L * L);
  }
  return halves;
}

}  // namespace infodim::lattice
