// Measures the two limits of a card.
#pragma once

namespace infodim::kernels::cuda {

/// Of a large copy, counting what is read and what is written.
double copy_bytes_per_second();

/// Of the TF32 instruction that the dense layers use, with its operands already in registers.
double product_flops_per_second();

}  // namespace infodim::kernels::cuda
