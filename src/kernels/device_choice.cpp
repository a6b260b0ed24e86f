#include "kernels/device_choice.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/error.hpp"
#include "kernels/cuda/device.hpp"

namespace infodim {

Device choose_device(DeviceChoice choice, int worker_on_node) {
  namespace cuda = kernels::cuda;
  constexpr int least_capability = 80;  // The first with TF32.
  if (choice == DeviceChoice::cpu) return {};
  std::vector<int> usable;
  std::string obstacle;
  try {
    for (int ordinal = 0; ordinal < cuda::visible_gpus(); ++ordinal) {
      const cuda::Gpu gpu = cuda::describe_gpu(ordinal);
      if (gpu.capability >= least_capability) usable.push_back(ordinal);
      obstacle = fmt::format("the {} has compute capability {:.1f}, below 8.0", gpu.name, gpu.capability / 10.0);
    }
  } catch (const cuda::GpuFault& fault) {
    obstacle = fault.what();
  }
  if (!usable.empty()) return {usable[worker_on_node % usable.size()]};
  if (choice == DeviceChoice::cuda) {
    throw BadInput(fmt::format(
        "--device cuda: {}. Check nvidia-smi, CUDA_VISIBLE_DEVICES and infodim --version, or pass --device cpu",
        obstacle.empty() ? "no GPU is visible, or this build has no CUDA" : obstacle));
  }
  if (!obstacle.empty()) fmt::print(stderr, "Warning: {}, so the CPU is used.\n", obstacle);
  return {};
}

}  // namespace infodim
