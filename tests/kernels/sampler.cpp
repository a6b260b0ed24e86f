#include "kernels/cpu/sampler.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <vector>

#include "support/instruction_sets.hpp"

using namespace infodim;
using kernels::Chain;

namespace {

struct Outputs {
  std::vector<uint64_t> spins;
  std::vector<int32_t> energies, magnetisations;
  bool operator==(const Outputs&) const = default;
};

Outputs run(void (*sampler)(const Chain&), int L, double T, int axes = 2, int aspect = 1, int states = 2) {
  const auto threshold = [&](double energy) { return static_cast<uint32_t>(0x1p32 * std::exp(-energy / T)); };
  Chain chain{{17, 23}, 5, L, 3, 2, 6, threshold(2), {threshold(8), threshold(4), 1U << 31}, axes, aspect, states};
  Outputs outputs{std::vector<uint64_t>(6 * words_of(chain), 0xBAD), std::vector(6, 1), std::vector(6, 1)};
  chain.spins = outputs.spins.data();
  chain.energies = outputs.energies.data();
  chain.magnetisations = outputs.magnetisations.data();
  sampler(chain);
  return outputs;
}

}  // namespace

TEST_CASE("the tuned samplers give the plain ones' spins, bit for bit") {
  const int L = GENERATE(3, 4, 7, 8, 9, 16, 31, 63, 64, 65, 128, 133);
  const double T = GENERATE(0.0, 1.5, 2.27, 5.0, 50.0);
  CAPTURE(L, T);
  const Outputs clusters = run(kernels::cpu::plain_swendsen_wang, L, T);
  const Outputs local = run(kernels::cpu::plain_metropolis, L, T);
  testing::on_every_instruction_set([&] {
    CHECK(run(kernels::cpu::swendsen_wang, L, T) == clusters);
    CHECK(run(kernels::cpu::metropolis, L, T) == local);
  });
}

TEST_CASE("long lattices, cubes and more states give the plain sampler's spins too") {
  const int L = GENERATE(3, 4, 8, 11), axes = GENERATE(2, 3), aspect = GENERATE(1, 5),
            states = GENERATE(2, 3, 4, 5, 32);
  const double T = GENERATE(0.0, 2.0, 4.5);
  CAPTURE(L, T, axes, aspect, states);
  const Outputs clusters = run(kernels::cpu::plain_swendsen_wang, L, T, axes, aspect, states);
  testing::on_every_instruction_set(
      [&] { CHECK(run(kernels::cpu::swendsen_wang, L, T, axes, aspect, states) == clusters); });
}

TEST_CASE("neighbours never share a colour") {
  for (int L = 3; L < 12; ++L) {
    for (int site = 0; site < L * L; ++site) {
      const int row = site / L, column = site % L;
      CHECK(kernels::colour(L, row, column) != kernels::colour(L, (row + 1) % L, column));
      CHECK(kernels::colour(L, row, column) != kernels::colour(L, row, (column + 1) % L));
    }
  }
}
