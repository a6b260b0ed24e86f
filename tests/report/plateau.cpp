#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "report/sweeps.hpp"

using namespace infodim;

namespace {

/// Three seeds at each kz from 1 on, 0.02 apart.
report::Plateau plateau_of(const std::vector<double>& bits, int seeds = 3) {
  std::vector<scaling::FinishedTask> trials;
  for (size_t kz = 1; kz <= bits.size(); ++kz) {
    for (int seed = 0; seed < seeds; ++seed) {
      trials.push_back(
          {{{"kz", 1.0 * kz}, {"seed", 1.0 * seed}}, {{{"mi_test_bits", bits[kz - 1] + 0.02 * (seed - 1)}}}});
    }
  }
  scaling::FinishedTasks all;
  for (const scaling::FinishedTask& trial : trials) all.push_back(&trial);
  return report::find_plateaus(all, 0.5).at(0);
}

}  // namespace

TEST_CASE("k* is the smallest kz whose best trial is within errors of the plateau") {
  CHECK(plateau_of({1, 1.9, 1.95, 2, 1.99}).k_star == 3);
  CHECK(plateau_of({1, 1.9, 1.95, 2, 1.99}).caution.empty());
  CHECK(plateau_of({1, 2, 3}).caution == "still rising at the largest kz");
  CHECK(std::isnan(plateau_of({0.1, 0.2, 0.2}).k_star));
  CHECK(std::isnan(plateau_of({1, 2, 2}, 1).k_star));
}
