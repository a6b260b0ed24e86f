#include "lattice/gpu_sampling.hpp"

#include <map>

#include "kernels/cuda/device.hpp"
#include "lattice/chains.hpp"
#include "lattice/gpu_chains.hpp"

namespace infodim::lattice {

namespace cuda = kernels::cuda;

double gpu_sample_bytes(const Settings& settings) { return 8.0 * settings.N * (words_of(settings) + 1); }

std::vector<GpuSamples> sample_on_gpu(std::span<const Run> runs, int held_out, const Device& device) {
  cuda::use_gpu(*device.gpu);
  const std::vector<std::optional<Spacing>> spacings = measure_spacings(runs, device);
  std::vector<GpuSamples> all(runs.size());
  std::vector<cuda::DeviceArray<int32_t>> totals;  // The energies, then the magnetisations.
  std::map<Sampler, std::vector<kernels::Chain>> chains;
  for (size_t i = 0; i < runs.size(); ++i) {
    const auto& [settings, seed] = runs[i];
    totals.push_back(cuda::device_array<int32_t>(2 * settings.N));
    if (!spacings[i]) {
      all[i].failure = std::make_exception_ptr(SpacingOutOfReach());
      continue;
    }
    all[i].totals = {.words = words_of(settings), .spacing = *spacings[i]};
    const size_t words = all[i].totals.words;
    all[i].spins = cuda::device_array<uint64_t>(settings.N * words);
    for (auto [first_row, chain] : plan_chains(settings, seed, held_out, *spacings[i])) {
      chain.spins = all[i].spins.get() + first_row * words;
      chain.energies = totals[i].get() + first_row;
      chain.magnetisations = chain.energies + settings.N;
      chains[settings.sampler].push_back(chain);
    }
  }
  for (const auto& [sampler, list] : chains) run_chains_within_gpu(sampler, list);
  for (size_t i = 0; i < runs.size(); ++i) {
    const int N = runs[i].settings.N;
    all[i].totals.energies = cuda::download(totals[i].get(), N);
    all[i].totals.magnetisations = cuda::download(totals[i].get() + N, N);
  }
  return all;
}

}  // namespace infodim::lattice
