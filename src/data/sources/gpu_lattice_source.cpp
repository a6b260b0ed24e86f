// Draws the views of lattices on a GPU. Only each sample's energy and magnetisation come to the host.
#include <algorithm>

#include "data/sources/lattice_source.hpp"
#include "kernels/cuda/device.hpp"
#include "lattice/gpu_sampling.hpp"
#include "lattice/sampling.hpp"

namespace infodim {
namespace {

namespace cuda = kernels::cuda;

Drawn cut_views(const lattice::Run& run, lattice::GpuSamples& samples, const GpuViews& views) {
  if (samples.failure) return {.failure = samples.failure};
  const Lattices lattices = lattices_of(run.settings, run.seed, {});
  const GpuCutter cut = cutter_of(lattices, true, std::move(samples.spins));
  cut(views, {0, run.settings.N}, 0);
  return {.origin = lattices.cutting.origin,
          .observables = lattice::observables(samples.totals, run.settings),
          .cut_anew = lattices.cutting.has_symmetries() ? cut : nullptr};
}

}  // namespace

std::vector<Drawn> draw_lattices_on_gpu(std::span<const Values> tasks, int held_out, std::span<const GpuViews> views,
                                        const Device& device) {
  constexpr double most_rows = 1e8;  // At once: the host holds their totals.
  std::vector<lattice::Run> runs;
  for (const Values& task : tasks) runs.push_back({source_of(task).lattice(task), number(task, "seed")});
  std::vector<Drawn> drawn;
  while (drawn.size() < runs.size()) {
    const size_t first = drawn.size();
    const lattice::Settings& settings = runs[first].settings;
    if (settings.split == lattice::Split::slices) {  // Sampled on the GPU too, but cut on the host.
      try {
        drawn.push_back(upload(source_of(tasks[first]).draw(tasks[first], held_out, device), views[first]));
      } catch (const lattice::SpacingOutOfReach&) {
        drawn.push_back({.failure = std::current_exception()});
      }
      continue;
    }
    const double room =
        std::min(cuda::free_bytes() / 2.0 / lattice::gpu_sample_bytes(settings), most_rows / settings.N);
    const auto part = std::span(runs).subspan(first, std::clamp<size_t>(room, 1, runs.size() - first));
    std::vector<lattice::GpuSamples> samples = lattice::sample_on_gpu(part, held_out, device);
    for (size_t i = 0; i < part.size(); ++i) drawn.push_back(cut_views(part[i], samples[i], views[first + i]));
  }
  return drawn;
}

}  // namespace infodim
