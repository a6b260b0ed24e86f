#include <cstdio>
#include <memory>
#include <new>

#include "kernels/cuda/device.hpp"
#include "kernels/cuda/runtime.cuh"

namespace infodim::kernels::cuda {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears it, or LibTorch would report it as its own.
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  throw std::runtime_error(std::string("the GPU failed while ") + action + ": " + cudaGetErrorString(status) +
                           ". Run with --device cpu, or see docs/gpu.md");
}

int attribute(cudaDeviceAttr which) {
  int ordinal = 0, value = 0;
  check(cudaGetDevice(&ordinal), "being identified");
  check(cudaDeviceGetAttribute(&value, which, ordinal), "reporting its limits");
  return value;
}

std::string build_description() {
  return "CUDA " + std::to_string(CUDART_VERSION / 1000) + "." + std::to_string(CUDART_VERSION % 1000 / 10);
}

int visible_gpus() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

Gpu describe_gpu(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "being identified");
  Gpu gpu{properties.name, "GPU"};  // As nvidia-smi spells it.
  for (int i = 0; i < 16; ++i) {
    char digits[3];
    std::snprintf(digits, sizeof digits, "%02x", static_cast<unsigned char>(properties.uuid.bytes[i]));
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) gpu.uuid += '-';
    gpu.uuid += digits;
  }
  return gpu;
}

void use_gpu(int ordinal) { check(cudaSetDevice(ordinal), "starting"); }

int multiprocessors() { return attribute(cudaDevAttrMultiProcessorCount); }

size_t free_bytes() {
  size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total), "reporting its memory");
  return free;
}

void synchronize() { check(cudaStreamSynchronize(cudaStreamPerThread), "computing"); }

std::function<void()> capture(const std::function<void()>& queue) {
  const char* action = "recording a graph";
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal), action);
  try {
    queue();
  } catch (...) {
    if (cudaStreamEndCapture(cudaStreamPerThread, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  check(cudaStreamEndCapture(cudaStreamPerThread, &graph), action);
  cudaGraphExec_t executable = nullptr;
  const cudaError_t status = cudaGraphInstantiateWithFlags(&executable, graph, 0);
  check(cudaGraphDestroy(graph), action);
  check(status, action);
  return [owned = std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy)] {
    check(cudaGraphLaunch(owned.get(), cudaStreamPerThread), "replaying a graph");
  };
}

}  // namespace infodim::kernels::cuda
