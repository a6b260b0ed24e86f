#include "scaling/refine.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <deque>

#include "scaling/output.hpp"

using namespace infodim;
using namespace infodim::scaling;

namespace {

/// A model whose tasks cost nothing.
struct Campaign {
  double critical, nu_value;
  double (*law)(double x);
  double noise;
  std::deque<FinishedTask> tasks = {};
  Random random = bootstrap_stream();

  void run(const std::vector<Batch>& batches) {
    static const std::array columns = {Quantity{.name = "y", .kind = Quantity::Kind::invariant}};
    for (const auto& [size, control, seeds] : batches) {
      const double y = law(std::pow(size, 1 / nu_value) * (control / critical - 1));
      for (int seed = 0; seed < seeds; ++seed)
        tasks.push_back(
            {{{"L", size}, {"T", control}}, {{{"y", y * (1 + noise * random.normal())}}}, {"L", "T"}, columns});
    }
  }

  Refinement next() const {
    Group group;
    for (const FinishedTask& task : tasks) group.trials.push_back(&task);
    return refine(group, refining({}, tasks[0].about("y")), {}, std::nullopt);
  }
};

double cumulant(double x) { return 0.35 - 0.3 * std::tanh(x - 1); }
double gap(double x) { return 0.5 * (x + std::hypot(x, 0.25)); }

Campaign coarse(double critical, double nu_value, double (*law)(double)) {
  Campaign campaign{critical, nu_value, law, 0.01};
  for (const double size : {8, 16, 32}) {
    for (int step = 0; step < 7; ++step) campaign.run({{size, 1 + 0.5 * step, 3}});
  }
  return campaign;
}

}  // namespace

TEST_CASE("three refinements find a Tc inside a coarse grid, four one beyond it, and every bracket holds it") {
  const auto [critical, nu_value] =
      GENERATE(std::pair{0.91, 0.8}, std::pair{1.52, 1.0}, std::pair{2.77, 1.3}, std::pair{4.33, 0.8});
  const auto law = GENERATE(&cumulant, &gap);
  Campaign campaign = coarse(critical, nu_value, law);
  Refinement step = campaign.next();
  for (int round = 0; round < (critical > 1 && critical < 4 ? 3 : 4); ++round) {
    CAPTURE(critical, law == &gap, round, step.fitted, step.bracket.low, step.bracket.high);
    CHECK(step.bracket.low < critical);
    CHECK(step.bracket.high > critical);
    campaign.run(step.batches);
    step = campaign.next();
  }
  CAPTURE(critical, law == &gap, step.bracket.low, step.bracket.high);
  INFO(describe(step.analysis));
  REQUIRE(step.fitted);
  CHECK(std::abs(step.analysis.collapse.parameters[tc].value / critical - 1) < 0.005);
}

TEST_CASE("a design's expected error is about the one that follows") {
  Campaign campaign = coarse(2.3, 1, cumulant);
  Refinement step = campaign.next();
  for (int round = 0; round < 3 && !step.fitted; ++round) {
    campaign.run(step.batches);
    step = campaign.next();
  }
  campaign.run(step.batches);
  const double before = step.analysis.collapse.parameters[tc].error,
               after = campaign.next().analysis.collapse.parameters[tc].error;
  CHECK(after < before);
  CHECK(std::abs(std::log(after / step.expected_error)) < std::log(1.6));
}

TEST_CASE("flat curves bound nothing, and the search widens") {
  const Location found = coarse(2, 1, [](double) { return 1.0; }).next().bracket;
  CHECK(found.look == Look::wider);
  CHECK((found.low > 0 && found.low < 1 && found.high > 4));
}
