// What the program asks about GPUs. A build without CUDA links no_cuda.cpp instead of this folder's kernels.
// The functions of this folder queue their work on the calling thread's stream, and only those that return a result
// to the host wait for it. They throw std::bad_alloc if the card's memory runs out, and GpuFault for other faults.
#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>

namespace infodim::kernels::cuda {

/// "CUDA 12.9", or "no CUDA".
std::string build_description();

/// The card or its driver is at fault, and not the task. CUDA's errors last, so the process cannot use it again.
struct GpuFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws GpuFault, with the reason, if the driver cannot count them. 0 in a build without CUDA, or with no driver.
int visible_gpus();

/// The newest CUDA that the driver supports, as "12.4"; empty if there is no driver.
std::string driver_version();

struct Gpu {
  std::string name, uuid;
  int capability = 0;  ///< 90 for 9.0.
};

Gpu describe_gpu(int ordinal);

/// Chooses the card of this thread's later calls.
void use_gpu(int ordinal);
int current_gpu();

int multiprocessors();
size_t free_bytes();

/// Waits for the queued work.
void synchronize();

/// Records the launches that `queue` makes, without running them. Each call of the result queues them all as one graph.
std::function<void()> capture(const std::function<void()>& queue);

/// For a card that fails its comparison with the CPU.
inline GpuFault self_check_failure(const std::string& finding) {
  return GpuFault{"the GPU failed its self-check: " + finding + ". Run with --device cpu"};
}

}  // namespace infodim::kernels::cuda
