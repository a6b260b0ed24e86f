// The emulator's side of gpu/fixture.hpp, and the tests that need a GPU which misbehaves on request.
#include "gpu/fixture.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "data/source.hpp"
#include "emulator.hpp"
#include "estimators/neural/cuda/gpu_check.hpp"
#include "estimators/neural/cuda/gpu_critics.hpp"
#include "lattice/gpu_chains.hpp"

using namespace infodim;
using Catch::Matchers::ContainsSubstring;

void testing::on_gpu(const std::function<void(Products)>& test) {
  for (const bool like_a_card : {false, true}) {
    INFO((like_a_card ? "threads in reverse, TF32 products" : "threads in order, fp32 products"));
    emulator::behaviour = {.reversed = like_a_card, .tf32 = like_a_card};
    test(like_a_card ? Products::tf32 : Products::fp32);
  }
}

TEST_CASE("the self-checks refuse a faulty GPU, and name the remedy") {
  emulator::behaviour = {.tf32 = true, .products_drop_a_term = true, .atomics_lose_updates = true};
  CHECK_THROWS_WITH(lattice::check_gpu_sampler(), ContainsSubstring("spins") && ContainsSubstring("--device cpu"));
  CHECK_THROWS_WITH(check_gpu_training(), ContainsSubstring("self-check") && ContainsSubstring("--device cpu"));
  const Values fresh = {{"source", "swiss_roll"}, {"N", 0.0}, {"observed", 8.0}, {"seed", 0.0}};
  CHECK_THROWS_WITH(source_of(fresh).stream_on_gpu(fresh), ContainsSubstring("its samples"));
}

TEST_CASE("a group is sized to the free memory") {
  const GroupSettings settings{{1000, 90, 80, true}, 900};
  emulator::behaviour = {.memory_bytes = 40 << 20, .multiprocessors = 100};
  const int slots = slots_for(settings, 500);
  CHECK(slots > 1);
  CHECK_NOTHROW(GpuCritics(settings, slots));
  CHECK_THROWS_AS(GpuCritics(settings, slots + 1), std::bad_alloc);
  CHECK(slots_for(settings, 2) == 2);
}
