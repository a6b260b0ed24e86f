#include <catch2/catch_test_macros.hpp>

#include "gpu/fixture.hpp"
#include "kernels/cuda/device.hpp"

void infodim::testing::on_gpu(const std::function<void(Products)>& test) {
  if (kernels::cuda::visible_gpus() == 0) SKIP("no GPU is visible; test_gpu_emulated runs these tests on the CPU");
  kernels::cuda::use_gpu(*first_gpu.gpu);
  test(Products::tf32);
}
