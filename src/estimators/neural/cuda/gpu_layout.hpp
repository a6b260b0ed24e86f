// Where each part of a critic lies in its slot of a group on a GPU; see kernels/cuda/group.hpp.
#pragma once

#include <vector>

#include "estimators/neural/estimate.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/group.hpp"

namespace infodim {

/// A stretch of rows of one of the plain layout's matrices (see Weights), and where it is among a slot's parameters.
struct Piece {
  int layer;
  bool bias;
  int first_row, rows, columns;
  size_t offset;
};

struct GpuLayout {
  explicit GpuLayout(const GroupSettings& settings);

  size_t bytes_per_slot() const;

  /// Gives every array its memory, which the result owns. They are separate, so that a sanitizer sees their bounds.
  /// The views are those of `views_of`, unless that is null.
  std::vector<kernels::cuda::DeviceArray<void>> allocate(int slots, const GpuLayout* views_of);

  kernels::cuda::Group group{};
  std::vector<kernels::cuda::LayerPair> layers;  ///< The hidden ones, the embeddings, and the halves of the head.
  std::vector<Piece> pieces;                     ///< All but the head's output bias, which cancels in the objective.
  kernels::cuda::PerSlot<float> snapshots;       ///< Copies of Group::value.
};

}  // namespace infodim
