// What an array's axes are, where the side of its lattices is known.
#pragma once

#include "files/recording.hpp"

namespace infodim {

/// The same shape, with an axis of L^2 or L^3 sites unfolded into two; it marks the recording if those are cubes.
/// Throws BadInput if the shape contradicts the reading's side, or fits it in two ways.
std::vector<size_t> lattice_axes(std::vector<size_t> shape, const Reading& reading, Recording& recording);

}  // namespace infodim
