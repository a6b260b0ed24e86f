// Draws the views of Ising tasks on a GPU. Only each sample's energy and magnetisation come to the host.
#include <algorithm>

#include "data/sources/ising.hpp"
#include "kernels/cuda/device.hpp"
#include "lattice/ising/gpu_sampling.hpp"
#include "lattice/ising/observables.hpp"

namespace infodim {
namespace {

namespace cuda = kernels::cuda;

Drawn cut_views(const ising::Run& run, const ising::GpuSamples& samples, const GpuViews& views) {
  if (samples.failure) return {.failure = samples.failure};
  const ising::Settings& settings = run.settings;
  const Key origin = ising::origin(settings, run.seed);
  const auto cut_view = [&](const std::vector<int>& sites, const cuda::DeviceView& view) {
    const auto listed = cuda::on_device(sites);
    const cuda::Cut cut{samples.spins.get(), samples.totals.words(), listed.get()};
    const NoisyScales scales = noisy_scales(settings.noise);
    view.binary ? cuda::cut_spins(cut, view)
                : cuda::cut_noisy_spins(cut, scales.spin, scales.normal, stream(origin, Purpose::noise), view);
  };
  const ising::Halves halves = ising::split_sites(settings.L, settings.split, settings.reduce);
  cut_view(halves.x, views.x);
  cut_view(halves.y, views.y);
  return {origin, ising::observables(samples.totals, settings.T)};
}

}  // namespace

std::vector<Drawn> draw_ising_on_gpu(std::span<const Values> tasks, int held_out, std::span<const GpuViews> views,
                                     const Device& device) {
  constexpr double most_rows = 1e8;  // At once: the host holds their totals.
  std::vector<ising::Run> runs;
  for (const Values& task : tasks) runs.push_back({ising::Settings::declared().read(task), number(task, "seed")});
  std::vector<Drawn> drawn;
  while (drawn.size() < runs.size()) {
    const size_t first = drawn.size();
    const ising::Settings& settings = runs[first].settings;
    const double room = std::min(cuda::free_bytes() / 2.0 / ising::gpu_sample_bytes(settings), most_rows / settings.N);
    const auto part = std::span(runs).subspan(first, std::clamp<size_t>(room, 1, runs.size() - first));
    const std::vector<ising::GpuSamples> samples = ising::sample_on_gpu(part, held_out, device);
    for (size_t i = 0; i < part.size(); ++i) drawn.push_back(cut_views(part[i], samples[i], views[first + i]));
  }
  return drawn;
}

}  // namespace infodim
