#include "files/lattice_axes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "files/array.hpp"

namespace infodim {

std::vector<size_t> lattice_axes(std::vector<size_t> shape, const Reading& reading, Recording& recording) {
  const size_t L = reading.side, axes = shape.size();
  recording.is_cube =
      reading.cubes && axes == 4 && std::ranges::count(std::span(shape).subspan(1), L > 0 ? L : shape[1]) == 3;
  if (recording.is_cube) return {shape[0], shape[1], shape[2] * shape[3]};
  if (L < 2 || axes < 2) return shape;
  const size_t last = shape.back(), inner = shape[axes - 2];
  const auto refuse = [&](const std::string& why) {
    return BadInput(
        fmt::format("{} is {}, which for a side of {} {}", recording.name, describe_shape(recording.shape), L, why));
  };
  const bool are_sites = axes < 4 && (last == L * L || (last % (L * L) == 0 && last / (L * L) == L));
  if (are_sites && axes == 3 && inner == L) {
    throw refuse(
        fmt::format("could be chains of {0} steps, or samples of {0} × {1} sites; save chains as samples × {1}, "
                    "or set images: true",
                    L, last));
  }
  if (axes == 4 && shape[1] == L && inner == L && last == L && reading.components == 0) {
    throw refuse(
        fmt::format("could be cubes, or chains of {} steps; for cubes set axes: 3, and for chains components: 1", L));
  }
  if (are_sites) {
    recording.is_cube = last != L * L;
    if (axes == 2 && !recording.is_cube) return shape;  // The pairing takes such rows as squares.
    shape.back() = L;
    shape.push_back(last / L);
    return shape;
  }
  if (axes == 3 && shape[0] == L && inner == L && last != L)
    throw refuse("has its samples along the last axis; set transpose: x");
  if (axes > 2 && (inner == L || last == L)) return shape;
  throw refuse(
      fmt::format("holds no such lattices; give samples × {0} × {0}, or samples × {1}, with or without an axis "
                  "of chains first. If the size is no side, set images: true",
                  L, L * L));
}

}  // namespace infodim
