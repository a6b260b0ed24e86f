// Turns latent vectors into wide, noisy views, as cpu/synthesis.hpp and the CPU's products do.
#pragma once

#include "kernels/cuda/views.hpp"

namespace infodim::kernels::cuda {

/// [rows][padded(columns)]
struct DeviceMatrix {
  float* entries;
  int rows, columns;
};

/// softplus(h) = ln 2 + h / 2 + ln cosh(h / 2). The last term, its bend, is by far the smallest in a teacher, and is
/// all that may be rounded to TF32: the others nearly cancel in some columns, which standardisation then enlarges.
enum class Projection { linear, softplus_bend };

/// A product with few terms to a sum, all in fp32.
void project(const DeviceMatrix& from, const float* weights, Projection projection, const DeviceMatrix& to);

/// On tensor cores.
void add_product(const DeviceMatrix& from, const float* weights, const DeviceMatrix& to);

/// An entry becomes (entry + shift + noise_deviation * normal) * scale, with the normals of cpu::add_normals().
struct Finish {
  const float *shifts, *scales;  ///< By column.
  float noise_deviation;
  Key noise_key;
  uint32_t first_row;
};

void finish_view(const Finish& finish, const DeviceMatrix& view);

}  // namespace infodim::kernels::cuda
