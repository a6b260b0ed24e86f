#include "campaign/master.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "base/random.hpp"

using namespace infodim;

TEST_CASE("every task is dealt once, in groups of one shape, costliest first, and workers end together") {
  const int workers = GENERATE(1, 3, 16);
  const bool on_gpu = GENERATE(false, true);
  Random random({6, 1});
  std::vector<PendingTask> tasks;
  for (size_t row = 0; row < 3000; ++row) {
    const uint32_t size = 1 + random.below(5);
    const GridPoint point{.seconds = size + random.uniform(), .shape = size};
    tasks.push_back({row, {std::make_shared<const GridPoint>(point)}});
  }
  Scheduler scheduler(tasks, workers);
  std::vector<double> busy_until(workers);
  std::set<size_t> dealt;
  double previous_cost = 6;
  for (std::span<const PendingTask> group; !(group = scheduler.next_group(1, on_gpu)).empty();) {
    double seconds = 0;
    for (const auto& [row, task, crashes] : group) {
      REQUIRE(dealt.insert(row).second);
      REQUIRE(task.point->shape == group.front().task.point->shape);
      REQUIRE(task.point->seconds <= previous_cost);
      seconds += previous_cost = task.point->seconds;
    }
    CHECK(seconds <= (on_gpu ? 30000.1 : 60.1));
    *std::ranges::min_element(busy_until) += seconds;
  }
  CHECK(dealt.size() == tasks.size());
  const auto [first, last] = std::ranges::minmax(busy_until);
  CHECK(last - first < 6);
}
