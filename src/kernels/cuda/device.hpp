// What the program asks about GPUs. A build without CUDA links no_cuda.cpp instead of this folder's kernels.
// The functions of this folder queue their work on the calling thread's stream, and only those that return a result
// to the host wait for it. They throw std::bad_alloc if the card's memory runs out, and runtime_error for other faults.
#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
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

/// Chooses the card of this thread's later calls.
void use_gpu(int ordinal);

int multiprocessors();
size_t free_bytes();

/// Waits for the queued work.
void synchronize();

/// Records the launches that `queue` makes, without running them. Each call of the result queues them all as one graph.
std::function<void()> capture(const std::function<void()>& queue);

/// For a card that fails its comparison with the CPU.
inline std::runtime_error self_check_failure(const std::string& finding) {
  return std::runtime_error("the GPU failed its self-check: " + finding + ". Run with --device cpu");
}

}  // namespace infodim::kernels::cuda
