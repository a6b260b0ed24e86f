#include "lattice/ising/exact/exact.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "lattice/ising/exact/pointwise.hpp"
#include "support/reference.hpp"

using namespace infodim;
using namespace infodim::ising;
using Catch::Matchers::WithinAbs;

TEST_CASE("the sampled exact information matches the reference means") {
  int compared = 0;
  for (const auto& row : testing::reference_table("halves.csv")) {
    const double T = row["T"];
    if (row["L"] != 23 || (T != 1.5 && T != 2.269185 && T != 4.5)) continue;
    const Split split = row.text("split") == "rows" ? Split::rows : Split::diagonal;
    const Exact found = exact({.L = static_cast<int>(row["L"]), .T = T, .N = 2500, .split = split}, compared++);
    CAPTURE(row["L"], T, split);
    CHECK_THAT(found.mi_bits, WithinAbs(row["mi_bits"], 4 * std::hypot(found.mi_error_bits, row["stderr"])));
    CHECK(found.mi_error_bits < 0.02 * row["mi_bits"]);
  }
  CHECK(compared == 6);
}

TEST_CASE("the pointwise mean's error is its scatter about the enumerated truth") {
  const Settings settings{.L = 4, .T = GENERATE(1.0, 2.3, 4.5), .N = 200, .model = model()};
  const double truth = enumerate(settings.L, settings.T, settings.split).mi_bits;
  constexpr int seeds = 60;
  double squared_misses = 0, squared_errors = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    PointwiseMean mean(settings, seed);
    mean.add(sample(settings, seed, 0, lattice::Keep::spins), settings.N);
    squared_misses += std::pow(mean.bits().value - truth, 2);
    squared_errors += std::pow(mean.bits().error, 2);
  }
  CAPTURE(settings.T);
  const double ratio = std::sqrt(squared_misses / squared_errors);
  CHECK(ratio < 1.4);
  if (settings.T > 2) CHECK(ratio > 0.7);  // In the cold, the error allows for events that were not drawn.
}

TEST_CASE("a cold lattice's halves share one bit, and a hot one's only their cut bonds'") {
  const Split split = GENERATE(Split::diagonal, Split::rows);
  const int L = GENERATE(6, 33);
  for (const double T : {0.0, 1e-300, 0.2, 0.25, 0.3}) {
    CAPTURE(split, L, T);
    const Exact cold = exact({.L = L, .T = T, .N = 100, .split = split}, 0);
    CHECK_THAT(cold.mi_bits, WithinAbs(1, 4 * cold.mi_error_bits));
    CHECK(cold.mi_error_bits < 1e-6);
  }
  for (const double T : {1e3, 1e6}) {
    CAPTURE(split, L, T);
    const Exact hot = exact({.L = L, .T = T, .N = 100, .split = split}, 0);
    const double bits = (split == Split::rows ? 2 * L : 4 * (L - 1)) / (2 * T * T * std::numbers::ln2);
    const double next_order = 10 * bits / (T * T);
    CHECK_THAT(hot.mi_bits, WithinAbs(bits, 4 * hot.mi_error_bits + next_order));
    CHECK(hot.mi_error_bits < 0.2 * bits);
  }
}

TEST_CASE("quadrants are exact only where they can be enumerated") {
  CHECK(exact({.L = 4, .T = 2, .split = Split::quadrants}, 0).mi_error_bits == 0);
  CHECK_THROWS_AS(exact({.L = 6, .T = 2, .split = Split::quadrants}, 0), BadSetting);
  CHECK_THROWS_AS(exact_cost({.L = 6, .T = 2, .split = Split::quadrants}), BadSetting);
}
