#include "data/recordings/timeline.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "base/random.hpp"

using namespace infodim;

namespace {

/// Four AR(1) channels.
Pairs series(int rows, double coefficient, int trial_length) {
  Recording recording{.rows = rows, .width = 4, .incomplete = std::vector<bool>(rows)};
  Random random({1, 2});
  for (int i = 0; i < 4 * rows; ++i)
    recording.values.push_back(random.normal() + (i < 4 ? 0 : coefficient * recording.values[i - 4]));
  return make_pairs(std::make_shared<Recording>(recording), nullptr,
                    {.views = Views::halves, .trial_length = trial_length});
}

int nearest(std::span<const int> training, std::span<const int> held_out) {
  int distance = INT32_MAX;
  for (const int a : training) {
    for (const int b : held_out) distance = std::min(distance, std::abs(a - b));
  }
  return distance;
}

}  // namespace

TEST_CASE("the gap is the lag at which the autocorrelation falls to a tenth") {
  CHECK(Timeline(series(20'000, 0, 0), false).gap() == 0);
  const Timeline slow(series(20'000, 0.9, 0), false);
  CHECK((slow.gap() >= 20 && slow.gap() <= 33));  // 0.9^22 = 0.1, and the lags that are tried grow by a quarter.
  CHECK(!slow.looks_sorted());
}

TEST_CASE("held-out blocks keep their gaps and their trials whole, and the folds cover every sample once") {
  const int trial = GENERATE(0, 10, 50);
  const Timeline timeline(series(1500, GENERATE(0.0, 0.8, 0.99), trial), false);
  const int unit = std::max(trial, 1);
  std::multiset<int> seen;
  for (int fold = 0; fold < 5; ++fold) {
    const auto [training, held_out] = timeline.blocks(0.2, fold / 5.0);
    CHECK(nearest(training, held_out) > timeline.gap() * unit);
    CHECK((held_out.size() % unit == 0 && held_out[0] % unit == 0));
    seen.insert(held_out.begin(), held_out.end());
  }
  CHECK((seen.size() == 1500 && std::set(seen.begin(), seen.end()).size() == 1500));

  for (const int count : {2, 137, 600, timeline.fewest_kept() - 2}) {
    const std::vector<int> samples = timeline.exactly(count, 0.93);
    REQUIRE(std::set(samples.begin(), samples.end()).size() == timeline.fewest_kept());
    CHECK(nearest(std::span(samples).first(samples.size() - count), std::span(samples).last(count)) >
          timeline.gap() * unit);
  }
}

TEST_CASE("a shift within stretches moves every unit that far, and none from one end to the other") {
  const Timeline timeline(series(1010, 0, 0), false);
  const std::vector<int> partners = timeline.shifted(20, 40);
  CHECK(std::set(partners.begin(), partners.end()).size() == 1010);
  for (int sample = 0; sample < 1010; ++sample) {
    CHECK(std::abs(partners[sample] - sample) >= 20);
    CHECK(std::abs(partners[sample] - sample) < 60);
  }
}
