// What the program asks about GPUs. A build without CUDA links no_cuda.cpp instead of this folder's kernels.
#pragma once

#include <string>

namespace infodim::kernels::cuda {

/// "CUDA 12.9", or "no CUDA".
std::string build_description();

/// 0 without a driver, a card or CUDA in the build.
int visible_gpus();

struct Gpu {
  std::string name, uuid;
};

Gpu describe_gpu(int ordinal);

}  // namespace infodim::kernels::cuda
