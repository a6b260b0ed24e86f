#include "lattice/gpu_sampling.hpp"

#include <algorithm>
#include <map>

#include "kernels/cuda/device.hpp"
#include "kernels/cuda/sampler.hpp"
#include "lattice/chains.hpp"

namespace infodim::lattice {
namespace {

namespace cuda = kernels::cuda;
using kernels::Chain;

void launch(Sampler sampler, std::span<const Chain> chains) {
  sampler == Sampler::metropolis ? cuda::metropolis(chains) : cuda::swendsen_wang(chains);
}

size_t spin_words(const Chain& chain) { return size_t{1} * chain.samples * kernels::words_of(chain); }

/// Points one output of every chain into a single array on the GPU, which comes back in one copy.
template <class Item>
class Output {
 public:
  Output(std::span<Chain> chains, Item* Chain::* output, const auto& length_of) {
    for (const Chain& chain : chains) {
      homes_.emplace_back(chain.*output, chain.*output ? length_of(chain) : 0);
      length_ += homes_.back().size();
    }
    array_ = cuda::device_array<Item>(length_);
    for (size_t i = 0, first = 0; i < chains.size(); first += homes_[i++].size()) {
      if (chains[i].*output) chains[i].*output = array_.get() + first;
    }
  }

  void bring_home() const {
    const std::vector<Item> items = cuda::download(array_.get(), length_);
    for (size_t i = 0, first = 0; i < homes_.size(); first += homes_[i++].size()) {
      std::copy_n(items.begin() + first, homes_[i].size(), homes_[i].begin());
    }
  }

 private:
  std::vector<std::span<Item>> homes_;
  size_t length_ = 0;
  cuda::DeviceArray<Item> array_{nullptr, cuda::release};
};

void launch_for_host(Sampler sampler, std::span<const Chain> given) {
  std::vector<Chain> chains(given.begin(), given.end());
  const auto samples = [](const Chain& chain) { return chain.samples; };
  const Output spins(chains, &Chain::spins, spin_words);
  const Output energies(chains, &Chain::energies, samples);
  const Output magnetisations(chains, &Chain::magnetisations, samples);
  launch(sampler, chains);
  spins.bring_home();
  energies.bring_home();
  magnetisations.bring_home();
}

void check_once() { [[maybe_unused]] static const bool passed = (check_gpu_sampler(), true); }

}  // namespace

void check_gpu_sampler() {
  constexpr Model two{"", 2, 1}, three{"", 3, 1};
  std::vector<Settings> cases = {{.L = 6, .T = 1, .split = Split::slices, .model = three},
                                 {.L = 7, .T = 2.3, .axes = 3, .model = two}};
  for (const Sampler sampler : {Sampler::swendsen_wang, Sampler::metropolis}) {
    // One warp, many warps, more shared memory than a kernel gets unasked, and more than any card has.
    for (const int L : {5, 48, 101, 257}) cases.push_back({.L = L, .T = 1.13, .sampler = sampler, .model = two});
  }
  for (const Settings& settings : cases) {
    Chain chain = chain_at(settings, {1, 2});
    chain.burn_in = 1;
    chain.samples = 2;
    const auto outputs = [&](const auto& run) {
      std::pair both{std::vector<uint64_t>(spin_words(chain)), std::vector<int32_t>(2 * chain.samples)};
      chain.spins = both.first.data();
      chain.energies = both.second.data();
      chain.magnetisations = chain.energies + chain.samples;
      run();
      return both;
    };
    if (outputs([&] { launch_for_host(settings.sampler, {&chain, 1}); }) !=
        outputs([&] { run_chains(settings.sampler, {&chain, 1}, {}); })) {
      throw cuda::self_check_failure("its spins at L = " + std::to_string(settings.L) + " differ from the CPU's");
    }
  }
}

void run_chains_within_gpu(Sampler sampler, std::span<const Chain> chains) {
  check_once();
  launch(sampler, chains);
}

void run_chains_on_gpu(Sampler sampler, std::span<const Chain> chains) {
  check_once();
  launch_for_host(sampler, chains);
}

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
