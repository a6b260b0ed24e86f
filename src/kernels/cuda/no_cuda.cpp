// Stands in for this folder's kernels in a build without CUDA. With no GPU visible, nothing else is ever called.
#include <stdexcept>

#include "kernels/cuda/device.hpp"

namespace infodim::kernels::cuda {

std::string build_description() { return "no CUDA"; }
int visible_gpus() { return 0; }
Gpu describe_gpu(int /*ordinal*/) { throw std::logic_error("this build has no CUDA"); }

}  // namespace infodim::kernels::cuda
