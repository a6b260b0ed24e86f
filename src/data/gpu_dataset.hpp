// A dataset whose views are in a GPU's memory.
#pragma once

#include <exception>

#include "data/dataset.hpp"
#include "kernels/cuda/views.hpp"

namespace infodim {

struct GpuViews {
  kernels::cuda::DeviceView x, y;
};

/// The rest of a Dataset, which stays on the host; or else why there is none.
struct Drawn {
  Key origin;
  Values observables;
  std::exception_ptr failure;
};

/// Copies a dataset into views of its shape.
Drawn upload(const Dataset& data, const GpuViews& views);

}  // namespace infodim
