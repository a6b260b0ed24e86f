// The two halves of an Ising lattice as a source of samples.
#pragma once

#include "data/source.hpp"

namespace infodim {

Source ising_source();

/// A noisy spin has mean 0 and variance 1 + noise^2, so it is standardised exactly, with no pass over the rows.
struct NoisyScales {
  float spin, normal;
};

NoisyScales noisy_scales(double noise);

/// This source's Source::draw_on_gpu.
std::vector<Drawn> draw_ising_on_gpu(std::span<const Values> tasks, int held_out, std::span<const GpuViews> views,
                                     const Device& device);

}  // namespace infodim
