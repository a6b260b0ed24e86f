// Samples that are drawn or read on the host, and then uploaded.
#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "base/random.hpp"
#include "gpu/fixture.hpp"
#include "support/one_trial.hpp"
#include "verdict/run_trials.hpp"

using namespace infodim;
using namespace infodim::testing;

namespace {

const Values tiny = {{"kz", 3.0},    {"width", 8.0},  {"head_width", 8.0},
                     {"depth", 1.0}, {"epochs", 1.0}, {"batch", 32.0}};

}  // namespace

TEST_CASE("a source without a sampler on the card gives the CPU's estimate") {
  Values task = {{"source", "pendulum"}, {"pixels", 4.0},      {"trajectories", 3.0},
                 {"test", 57.0},         {"method", "neural"}, {"seed", 0.0}};
  task.insert(tiny.begin(), tiny.end());
  const double truth = number(testing::run_task(task).values, "mi_bits");
  on_gpu([&](Products products) {
    CHECK(std::abs(number(testing::run_task(task, first_gpu).values, "mi_bits") - truth) <
          (products == Products::tf32 ? 3e-3 : 1e-4));
  });
}

TEST_CASE("a verdict's trials give the CPU's estimates") {
  Recording recording{.rows = 100, .width = 4, .whole_numbers = false, .incomplete = std::vector<bool>(100)};
  Random random({2, 2});
  for (int i = 0; i < 400; ++i) recording.values.push_back(random.normal());
  const auto read = [&](const auto&...) { return std::make_shared<const Recording>(recording); };
  verdict::Study study(prepare_recordings({}, {.views = Views::halves}, {}, read), {.settings = tiny});
  std::erase_if(study.trials, [](const verdict::Trial& trial) { return trial.fold > 0 || trial.repeat > 0; });
  const auto run_on = [&](const Device& device) { return verdict::Trainer{device}.run({&study, 1}).front(); };
  const std::vector<Estimate> truth = run_on({});
  on_gpu([&](Products products) {
    const std::vector<Estimate> found = run_on(first_gpu);
    for (size_t i = 0; i < truth.size(); ++i)
      CHECK(std::abs(found[i].mi_test_bits - truth[i].mi_test_bits) < (products == Products::tf32 ? 3e-3 : 1e-4));
  });
}
