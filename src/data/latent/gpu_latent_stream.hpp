// A latent source's fresh rows on a GPU. The host draws the few latent numbers, and the card maps them.
#pragma once

#include "data/gpu_dataset.hpp"
#include "data/latent/latent_sampler.hpp"

namespace infodim {

/// Throws if the card's first rows are not the CPU's.
GpuStream gpu_latent_stream(LatentSampler sampler, Standardisation standardisation);

}  // namespace infodim
