#include "experiment/neural_teams.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cmath>

using namespace infodim;

TEST_CASE("tasks that train as one LibTorch model, as on a GPU, give the rows that they give alone") {
  std::vector<Values> tasks(3, {{"source", "gaussian"},
                                {"method", "neural"},
                                {"observed", 9.0},
                                {"N", 200.0},
                                {"critic", "augmented"},
                                {"kz", 3.0},
                                {"width", 8.0},
                                {"epochs", 3.0},
                                {"batch", 32.0}});
  for (int seed = 0; seed < 3; ++seed) tasks[seed].insert({{"seed", 1.0 * seed}, {"bits", 1.0 + seed}});
  int delivered = 0;
  run_in_teams(tasks, {}, [&](size_t i, const Record& row, const std::exception_ptr& failure) {
    REQUIRE(!failure);
    const Record alone = method_of(tasks[i]).run(tasks[i], {});
    for (const char* name : {"mi_bits", "d_eff", "mi_true_bits"})
      CHECK(std::abs(number(row.values, name) - number(alone.values, name)) < 1e-3);
    ++delivered;
  });
  CHECK(delivered == 3);
}
