// A dataset whose views are in a GPU's memory.
#pragma once

#include <exception>

#include "data/dataset.hpp"
#include "kernels/cuda/views.hpp"

namespace infodim {

struct GpuViews {
  kernels::cuda::DeviceView x, y;
};

/// As cut_anew(), from lattices that it holds on the GPU.
using GpuCutter = std::function<void(const GpuViews& views, Rows rows, uint32_t round)>;

/// `cells` hold the lattices' whole configurations, as a DeviceView does.
GpuCutter cutter_of(const Lattices& lattices, bool binary, std::shared_ptr<void> cells);

/// The rest of a Dataset, which stays on the host; or else why there is none.
struct Drawn {
  Key origin;
  Values observables;
  std::exception_ptr failure;
  std::vector<int> stretches;
  GpuCutter cut_anew;  ///< If it has symmetries.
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
