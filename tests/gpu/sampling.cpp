#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "data/lattices.hpp"
#include "data/source.hpp"
#include "gpu/fixture.hpp"
#include "kernels/cuda/device.hpp"
#include "lattice/models.hpp"
#include "lattice/sampling.hpp"
#include "support/datasets.hpp"

using namespace infodim;
using lattice::Sampler;
using testing::first_gpu;
using testing::on_gpu;
namespace cuda = kernels::cuda;

namespace {

struct Outputs {
  std::vector<uint64_t> spins;
  std::vector<int32_t> energies, magnetisations;
  bool operator==(const Outputs&) const = default;
};

kernels::Chain chain_of(int L, double T, int burn_in, int spacing, int samples) {
  kernels::Chain chain = lattice::chain_at({.L = L, .T = T, .model = ising::model()}, {17, 23});
  chain.burn_in = burn_in;
  chain.spacing = spacing;
  chain.samples = samples;
  return chain;
}

/// Every fifth chain keeps no spins.
std::vector<Outputs> outputs_of(Sampler sampler, std::vector<kernels::Chain> chains, const Device& device) {
  std::vector<Outputs> all(chains.size());
  for (uint32_t i = 0; i < chains.size(); ++i) {
    kernels::Chain& chain = chains[i];
    const std::vector<int32_t> totals(chain.samples, 1);
    all[i] = {std::vector<uint64_t>(chain.samples * words_of(chain), 0xBAD), totals, totals};
    chain.id = i;
    chain.spins = i % 5 == 4 ? nullptr : all[i].spins.data();
    chain.energies = all[i].energies.data();
    chain.magnetisations = all[i].magnetisations.data();
  }
  lattice::run_chains(sampler, chains, device);
  return all;
}

void check_against_cpu(Sampler sampler, const std::vector<kernels::Chain>& chains) {
  const std::vector<Outputs> truth = outputs_of(sampler, chains, {});
  on_gpu([&](auto) {
    const std::vector<Outputs> found = outputs_of(sampler, chains, first_gpu);
    for (size_t i = 0; i < chains.size(); ++i) {
      CAPTURE(sampler, i, chains[i].L);
      CHECK(found[i] == truth[i]);
    }
  });
}

/// Without its padding.
std::vector<float> entries_of(const cuda::DeviceView& view) {
  const std::vector<float> cells = cuda::download(reinterpret_cast<float*>(view.cells), view.rows * stride(view));
  std::vector<float> entries;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i % stride(view) < view.width) entries.push_back(cells[i]);
  }
  return entries;
}

void check_view(const cuda::DeviceView& found, const View& truth) {
  if (truth.binary()) {
    CHECK(cuda::download(reinterpret_cast<uint64_t*>(found.cells), truth.bits.size()) == truth.bits);
  } else {
    CHECK(testing::relative_error(entries_of(found), truth.reals) < 1e-6);
  }
}

}  // namespace

TEST_CASE("the GPU has a name, and a UUID as nvidia-smi spells it") {
  on_gpu([](auto) {
    const cuda::Gpu gpu = cuda::describe_gpu(0);
    CHECK_FALSE(gpu.name.empty());
    CHECK(gpu.uuid.size() == 40);
    CHECK(gpu.uuid.find_first_not_of("0123456789abcdef-", 3) == std::string::npos);
  });
}

TEST_CASE("chains of all sizes and temperatures give the CPU's spins, bit for bit") {
  std::vector<kernels::Chain> chains;
  for (const int L : {3, 4, 7, 8, 13, 16, 31, 64, 65}) {
    for (const double T : {0.0, 1.5, 2.27, 50.0}) chains.push_back(chain_of(L, T, L % 3, 1 + chains.size() % 3, 4));
  }
  // Shared memory holds lattices up to 212 on an H100. Beyond that, blocks take several chains in turn.
  for (const int L : {133, 212, 213, 213, 213, 213, 213, 512}) chains.push_back(chain_of(L, 2.27, 0, 1, 2));
  check_against_cpu(GENERATE(Sampler::swendsen_wang, Sampler::metropolis), chains);
}

TEST_CASE("long lattices, cubes and more states give the CPU's spins too") {
  std::vector<kernels::Chain> chains;
  for (const int q : {2, 3, 7}) {
    for (const auto& [L, axes, aspect] : {std::array{5, 2, 1}, {8, 2, 5}, {13, 2, 2}, {3, 3, 1}, {6, 3, 3}}) {
      chains.push_back(lattice::chain_at({.L = L,
                                          .T = 0.5 * axes,
                                          .split = lattice::Split::slices,
                                          .axes = axes,
                                          .aspect = aspect,
                                          .model = potts::model(q, axes)},
                                         {17, 23}));
      chains.back().spacing = 2;
      chains.back().samples = 3;
    }
  }
  check_against_cpu(Sampler::swendsen_wang, chains);
}

TEST_CASE("a chain that outlasts a launch goes on where it was") {
  check_against_cpu(Sampler::swendsen_wang, {chain_of(3, 2.3, 5, 3, 7), chain_of(3, 2.3, 15'000, 997, 3)});
}

TEST_CASE("tasks drawn together have the views and observables that the CPU draws") {
  const bool noisy = GENERATE(false, true);
  std::vector<Values> tasks;
  for (const double T : {0.0, 2.3, 4.0}) {
    tasks.push_back(
        {{"source", "ising"}, {"L", 12.0}, {"T", T}, {"N", 130.0}, {"seed", T}, {"noise", noisy ? 1 + T : 0}});
  }
  const Values other = GENERATE(Values(), Values{{"source", "potts"}, {"L", 3.0}, {"axes", 3.0}},
                                Values{{"symmetries", "true"}, {"gap", 0.25}},
                                Values{{"source", "potts"}, {"L", 4.0}, {"axes", 3.0}, {"symmetries", "true"}},
                                Values{{"source", "potts"}, {"L", 3.0}, {"split", "slices"}, {"aspect", 2.0}});
  if (other.empty()) tasks[2]["sampler"] = "metropolis";
  for (Values& task : tasks) {
    for (const auto& [name, value] : other) task[name] = value;
  }
  const Source& source = source_of(tasks[0]);
  const Shape shape = source.shape(tasks[0]);
  on_gpu([&](auto) {
    std::vector<GpuViews> views(3, {{shape.rows, shape.x_width, !noisy}, {shape.rows, shape.y_width, !noisy}});
    std::vector<cuda::DeviceArray<uint32_t>> memory;
    for (auto& [x, y] : views) {
      x.cells = memory.emplace_back(cuda::device_array<uint32_t>(x.rows * stride(x))).get();
      y.cells = memory.emplace_back(cuda::device_array<uint32_t>(y.rows * stride(y))).get();
    }
    const std::vector<Drawn> drawn = source.draw_on_gpu(tasks, 13 * shape.rows_together, views, first_gpu);
    for (size_t i = 0; i < tasks.size(); ++i) {
      Dataset truth = source.draw(tasks[i], 13 * shape.rows_together, {});
      CHECK(drawn.at(i).observables == truth.observables);
      CHECK(drawn[i].origin.low == truth.origin.low);
      REQUIRE(static_cast<bool>(drawn[i].cut_anew) == other.contains("symmetries"));
      if (drawn[i].cut_anew) {
        drawn[i].cut_anew(views[i], {5, 100}, 7);
        cut_anew(truth, {5, 100}, 7);
      }
      check_view(views[i].x, truth.x);
      check_view(views[i].y, truth.y);
    }
  });
}

TEST_CASE("more memory than the GPU has is a bad_alloc, and leaves it usable") {
  on_gpu([](auto) {
    CHECK_THROWS_AS(cuda::device_array<char>(size_t{1} << 42), std::bad_alloc);
    CHECK(cuda::download(cuda::on_device(std::vector{3, 4}).get(), 2) == std::vector{3, 4});
  });
}
