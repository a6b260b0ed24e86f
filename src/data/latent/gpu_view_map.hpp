// A ViewMap on the calling thread's GPU, followed by standardisation if that is wanted.
#pragma once

#include "data/latent/view_map.hpp"
#include "data/standardise.hpp"
#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/synthesis.hpp"

namespace infodim {

class GpuViewMap {
 public:
  /// `moments` is null for a view that stays as it is.
  GpuViewMap(const ViewMap& map, const ColumnMoments* moments);

  /// As ViewMap::apply(), for any number of latent vectors, each padded(). It may return before the rows are formed.
  void apply(const std::vector<float>& latents, uint32_t first_row, const kernels::cuda::DeviceView& to);

 private:
  using Floats = kernels::cuda::DeviceArray<float>;

  MapKind kind_;
  int latent_width_;
  Floats linear_, first_, last_, shifts_, scales_, hidden_;
  Floats latents_{nullptr, kernels::cuda::release};
  size_t latents_room_ = 0;
  kernels::cuda::Finish finish_;
};

}  // namespace infodim
