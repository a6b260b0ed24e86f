#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/runtime.cuh"

namespace infodim::kernels::cuda {

void* allocate(size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocating memory");
  DeviceArray<void> owned(memory, release);
  clear_bytes(memory, bytes);
  return owned.release();
}

// A destructor cannot throw. Faults that could surface here spoil the whole context, so the next call reports them.
void release(void* memory) noexcept {
  cudaStreamSynchronize(cudaStreamPerThread);
  cudaFree(memory);
}

void clear_bytes(void* memory, size_t bytes) {
  check(cudaMemsetAsync(memory, 0, bytes, cudaStreamPerThread), "clearing memory");
}

void copy_bytes(void* to, const void* from, size_t bytes, Direction direction) {
  if (bytes == 0) return;
  const cudaMemcpyKind kind = direction == Direction::to_device ? cudaMemcpyHostToDevice
                              : direction == Direction::to_host ? cudaMemcpyDeviceToHost
                                                                : cudaMemcpyDeviceToDevice;
  check(cudaMemcpyAsync(to, from, bytes, kind, cudaStreamPerThread), "computing or copying");
  if (direction != Direction::within_device) check(cudaStreamSynchronize(cudaStreamPerThread), "computing or copying");
}

}  // namespace infodim::kernels::cuda
