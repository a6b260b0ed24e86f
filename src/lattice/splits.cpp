#include "lattice/splits.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/error.hpp"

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

/// By site of one layer.
std::vector<Side> sides_of(int L, Split split, int distance) {
  std::vector<Side> sides(L * L);
  for (int site = 0; site < L * L; ++site) sides[site] = side_of(L, split, site / L, site % L);
  // Each pass doubles the side of the square that is known to lie in one half.
  for (int side = 1; side < distance; side *= 2) {
    const int step = std::min(side, distance - side);
    const std::vector<Side> before = sides;
    for (int site = 0; site < L * L; ++site) {
      for (const int row : {site / L, (site / L + step) % L}) {
        for (const int column : {site % L, (site + step) % L}) {
          if (before[row * L + column] != before[site]) sides[site] = Side::neither;
        }
      }
    }
  }
  return sides;
}

}  // namespace

Halves split_sites(int L, Split split, Reduce reduce, int axes, int distance) {
  const std::vector<Side> sides = sides_of(L, split, distance);
  const auto side = [&](int row, int column) { return sides[(row + L) % L * L + (column + L) % L]; };
  Halves halves;
  for (int row = 0; row < L; ++row) {
    for (int column = 0; column < L; ++column) {
      const Side own = side(row, column);
      if (own == Side::neither) continue;
      const bool is_inside = side(row - 1, column) == own && side(row + 1, column) == own &&
                             side(row, column - 1) == own && side(row, column + 1) == own;
      if (reduce == Reduce::none || !is_inside) (own == Side::x ? halves.x : halves.y).push_back(row * L + column);
    }
  }
  for (std::vector<int>* sites : {&halves.x, &halves.y}) {
    const size_t in_layer = sites->size();
    for (size_t i = 0; axes == 3 && i < (L - 1) * in_layer; ++i) sites->push_back((*sites)[i] + L * L);
  }
  return halves;
}

int gap_distance(double gap, int L) {
  if (gap == 0) return 1;
  constexpr double typed_precision = 1e-3;  // 0.1667 is a sixth.
  const auto is_whole = [&](int side) { return std::abs(std::round(gap * side) / (gap * side) - 1) < typed_precision; };
  if (is_whole(L)) return static_cast<int>(std::lround(gap * L));
  int next = L;
  while (next < 2 * L + 1000 && !is_whole(next)) ++next;
  throw BadSetting("gap", fmt::format("gap = {} of L = {} is {:.4g} sites, and rounding that would make the sizes "
                                      "disagree; choose sizes and a gap whose products are whole{}",
                                      gap, L, gap * L, is_whole(next) ? fmt::format(", such as L = {}", next) : ""));
}

std::vector<int> columns_of(const std::vector<int>& sites, int channels) {
  std::vector<int> columns(sites.size() * channels);
  for (size_t i = 0; i < columns.size(); ++i) columns[i] = sites[i / channels] * channels + i % channels;
  return columns;
}

}  // namespace infodim::lattice
