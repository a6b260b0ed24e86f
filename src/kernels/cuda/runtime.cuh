// Checked calls and launches, and the few helpers that all kernels share.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>

namespace infodim::kernels::cuda {

/// Throws unless the status is success. `action` completes "the GPU failed while ...".
void check(cudaError_t status, const char* action);

/// Of the current card.
int attribute(cudaDeviceAttr which);

inline constexpr int warp_threads = 32;
inline constexpr unsigned whole_warp = 0xFFFFFFFF;

/// Kernels keep all their shared memory here, and none in __shared__ variables, so that the emulator in the tests can
/// bound and poison it.
extern __shared__ __align__(128) unsigned char shared_bytes[];

template <class Layout>
__device__ Layout& shared_memory() {
  return *reinterpret_cast<Layout*>(shared_bytes);
}

__host__ __device__ inline unsigned parts(size_t whole, unsigned part) {
  return static_cast<unsigned>((whole + part - 1) / part);
}

__device__ inline size_t thread_in_grid() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

/// Four floats, moved as one.
struct alignas(16) Quad {
  float at[4];
};

__device__ inline Quad& quad_at(float* first) { return *reinterpret_cast<Quad*>(first); }
__device__ inline const Quad& quad_at(const float* first) { return *reinterpret_cast<const Quad*>(first); }

/// Combines the values of each run of `lanes` threads, and gives all of them the result. The whole warp must call it.
template <int lanes, class Number, class Combine>
__device__ Number reduce_lanes(Number value, Combine combine) {
#pragma unroll
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(whole_warp, value, distance));
  }
  return value;
}

template <int lanes, class Number>
__device__ Number sum_lanes(Number value) {
  return reduce_lanes<lanes>(value, [](Number a, Number b) { return a + b; });
}

struct Launch {
  const char* action;
  dim3 blocks;
  unsigned threads;
  size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Launch& shape, const Arguments&... arguments) {
  if (shape.shared_bytes > 48 * 1024) {  // Beyond this, a kernel must ask.
    const int most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most), shape.action);
  }
  cudaLaunchConfig_t config{};
  config.gridDim = shape.blocks;
  config.blockDim = dim3(shape.threads);
  config.dynamicSmemBytes = shape.shared_bytes;
  config.stream = cudaStreamPerThread;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), shape.action);
}

}  // namespace infodim::kernels::cuda
