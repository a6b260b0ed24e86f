// The samples of many tasks, drawn together on a GPU, where their spins stay.
#pragma once

#include <exception>
#include <span>
#include <vector>

#include "kernels/cuda/memory.hpp"
#include "lattice/pilot.hpp"

namespace infodim::lattice {

struct GpuSamples {
  Samples totals;                                                               ///< With no spins.
  kernels::cuda::DeviceArray<uint64_t> spins{nullptr, kernels::cuda::release};  ///< Laid out as Samples::spins.
  std::exception_ptr failure;  ///< If the pilot gave up, and there are no samples.
};

/// What one task's samples take on the GPU.
double gpu_sample_bytes(const Settings& settings);

/// The same bits as sample() gives for each. Not for Split::slices.
std::vector<GpuSamples> sample_on_gpu(std::span<const Run> runs, int held_out, const Device& device);

}  // namespace infodim::lattice
