#include "data/latent/gpu_latent_stream.hpp"

#include <fmt/format.h>

#include <memory>
#include <utility>

#include "data/latent/gpu_view_map.hpp"
#include "kernels/cuda/device.hpp"

namespace infodim {
namespace {

struct State {
  LatentSampler sampler;
  std::vector<GpuViewMap> maps;
  std::array<std::vector<float>, 2> latents;
  uint32_t first_row = 0, next_row = 0;
};

/// The distance is a share of how far the CPU's rows lie from their mean.
void check_first_rows(const GpuStream& stream, LatentSampler& sampler, Standardisation standardisation) {
  constexpr int rows = 64;
  constexpr double most_distance = 0.01;
  Dataset truth = sampler.empty();
  sampler.draw_fresh(truth, 0, rows, standardisation);
  Stream on_gpu = fetched(stream);
  on_gpu.refill(on_gpu.data, rows);
  for (const int side : {0, 1}) {
    const View& expected = side == 0 ? truth.x : truth.y;
    const std::vector<float>& found = (side == 0 ? on_gpu.data.x : on_gpu.data.y).reals;
    double squares = 0;
    for (size_t i = 0; i < found.size(); ++i) squares += std::pow(found[i] - expected.reals[i], 2);
    const double distance = std::sqrt(squares / found.size() / column_moments(expected, {0, rows}).mean_variance());
    if (distance <= most_distance) continue;
    throw kernels::cuda::self_check_failure(
        fmt::format("its samples are {:.2g} from the CPU's, where rounding explains {}", distance, most_distance));
  }
}

}  // namespace

GpuStream gpu_latent_stream(LatentSampler sampler, Standardisation standardisation) {
  const auto state = std::make_shared<State>(std::move(sampler));
  for (const int side : {0, 1}) {
    state->maps.emplace_back(state->sampler.map(side),
                             standardisation.standardise ? &state->sampler.moments(side) : nullptr);
  }
  GpuStream stream{state->sampler.empty()};
  stream.empty.observables = state->sampler.truth();
  stream.prepare = [state](int rows) {
    const size_t stride = kernels::cuda::padded(state->sampler.map(0).latent_width());
    state->first_row = std::exchange(state->next_row, state->next_row + rows);
    state->latents = state->sampler.latents(state->first_row, rows, stride);
  };
  stream.form = [state](const GpuViews& views) {
    state->maps[0].apply(state->latents[0], state->first_row, views.x);
    state->maps[1].apply(state->latents[1], state->first_row, views.y);
  };
  check_first_rows(stream, state->sampler, standardisation);
  state->next_row = 0;
  return stream;
}

}  // namespace infodim
