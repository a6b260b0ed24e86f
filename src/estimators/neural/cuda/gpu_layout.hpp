// Where each part of a critic lies in its slot of a group on a GPU; see kernels/cuda/group.hpp.
#pragma once

#include <vector>

#include "data/dataset.hpp"
#include "estimators/neural/settings.hpp"
#include "kernels/cuda/group.hpp"
#include "kernels/cuda/memory.hpp"

namespace infodim {

/// What all the trials of a group share.
struct GroupSettings {
  Shape shape;
  int train_rows = 0;  ///< On fresh data, those that are drawn at a time.
  Architecture architecture;
  Training training;
};

/// A stretch of rows of one of the plain layout's matrices (see Weights), and where it is among a slot's parameters.
struct Piece {
  int layer;
  bool bias;
  int first_row, rows, columns;
  size_t offset;
};

/// Whether the CUDA kernels cover these settings. A GPU trains the others as a team in LibTorch.
inline bool has_cuda_path(const GroupSettings& settings) {
  const Architecture& architecture = settings.architecture;
  return architecture.critic == CriticKind::hybrid && architecture.head_depth == 1 && !architecture.siamese &&
         !architecture.layer_norm && settings.training.objective == Objective::symmetric_infonce &&
         settings.training.stop_fraction == 1;
}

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
