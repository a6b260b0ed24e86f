#include "scaling/peaks.hpp"

#include <catch2/catch_test_macros.hpp>

#include "scaling/average.hpp"
#include "scaling/crossings.hpp"
#include "scaling/synthetic.hpp"

using namespace infodim::scaling;
using infodim::testing::step;
using infodim::testing::synthetic;

namespace {

/// Of height 1, at 2 + 0.4 / L.
double bump(double size, double control) { return 1 - 10 * std::pow(control - 2 - 0.4 / size, 2); }

}  // namespace

TEST_CASE("peaks tell log L from L, and extrapolate to Tc") {
  const Peaks slow = find_peaks(synthetic([](double L, double T) { return std::log(L) * bump(L, T); }, 0.01, 0), 1);
  CHECK(slow.growth == "log L");
  CHECK(std::abs(slow.height_in_log_size->slope.value - 1) < 0.01);
  CHECK(std::abs(slow.position->intercept.value - 2) < 4 * slow.position->intercept.error);
  CHECK(slow.position->intercept.error < 0.003);
  CHECK(find_peaks(synthetic([](double L, double T) { return L / 8 * bump(L, T); }, 0.01, 0), 1).growth == "L");
}

TEST_CASE("noise on a plateau is no peak") { CHECK(find_peaks(synthetic(step, 0.01, 0), 1).peaks.empty()); }

TEST_CASE("curves cross at Tc, and not where they merely touch") {
  const std::vector<Crossing> crossings = find_crossings(synthetic(step, 0.01, 0));
  REQUIRE(crossings.size() == 3);
  for (const Crossing& crossing : crossings) {
    CHECK(std::abs(crossing.position.value - 2) < 4 * crossing.position.error);
    CHECK(crossing.position.error < 0.01);
  }
  CHECK(find_crossings(synthetic([](double, double T) { return T; }, 0.01, 0)).empty());
}

TEST_CASE("pooled errors and the bootstrap over three seeds are unbiased") {
  infodim::Random random = bootstrap_stream();
  TrialsByControl trials;
  for (int i = 0; i < 2000; ++i) trials[i] = {random.normal(), random.normal(), random.normal()};
  const Curve curve = average(8, trials), replica = resample(curve, random);
  double stated = 0, resampled = 0;
  for (size_t i = 0; i < curve.points.size(); ++i) {
    stated += std::pow(curve.points[i].error, 2) / 2000;
    resampled += std::pow(replica.points[i].value - curve.points[i].value, 2) / 2000;
  }
  CHECK(std::abs(3 * stated - 1) < 0.1);
  CHECK(std::abs(3 * resampled - 1) < 0.15);
}
