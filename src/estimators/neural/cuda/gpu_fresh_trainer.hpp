// The fresh-data protocol of fresh_trainer.hpp for many trials on a GPU, whose rows never leave the card.
#pragma once

#include "data/gpu_dataset.hpp"
#include "estimators/neural/settings.hpp"
#include "estimators/neural/trainer.hpp"

namespace infodim {

/// Trials of one shape, which train as one batched model.
struct GpuFreshTeam {
  Architecture architecture;
  Training training;
  std::vector<int> streams;  ///< The one that each member learns from. No two share one.
  Conclude conclude;
};

/// The streams have the same widths, and the teams the same batch and steps. Each stream is drawn once for all teams.
void train_on_gpu_streams(std::span<const GpuStream> streams, std::span<const GpuFreshTeam> teams);

}  // namespace infodim
