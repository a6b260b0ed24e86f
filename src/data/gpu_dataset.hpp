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
  std::vector<int> stretches;
};

/// A Stream whose rows are formed on the calling thread's GPU.
struct GpuStream {
  Dataset empty;  ///< It has widths, an origin and observables, but no rows.
  /// The host's part in the next rows, which any thread may do while the GPU works.
  std::function<void(int rows)> prepare;
  /// Queues the rest, which puts those rows at the start of the views.
  std::function<void(const GpuViews& views)> form;
};

/// The same rows, fetched for critics that read them from the host.
Stream fetched(GpuStream stream);

/// Copies a dataset into views of its shape.
Drawn upload(const Dataset& data, const GpuViews& views);

}  // namespace infodim
