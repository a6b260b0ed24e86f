#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "scaling/collapse.hpp"
#include "scaling/synthetic.hpp"

using namespace infodim;
using namespace infodim::scaling;
using testing::synthetic;

namespace {

const Options dimensionless{.fixed = {std::nullopt, std::nullopt, 0}};

double total_error(const Fitted& fitted) { return std::hypot(fitted.error, fitted.systematic); }

}  // namespace

TEST_CASE("the systematic error covers a Tc or a nu that drifts with the size, and is of the size of the miss") {
  const auto [p, stretch, shift] = GENERATE(std::tuple(nu, 1.0, 0.0), std::tuple(tc, 0.0, 0.5));
  const double omega = GENERATE(0.8, 1.5), truth = p == tc ? 2 : 1;
  const auto law = [&](double size, double control) {
    const double fading = std::pow(size / 8, -omega) / 5;
    return std::tanh((control - 2) * size / 4 * (1 + stretch * fading) + shift * fading);
  };
  for (int seed = 0; seed < 3; ++seed) {
    const Fitted fitted = collapse(synthetic(law, 0.005, seed), dimensionless).parameters[p];
    const double miss = std::abs(fitted.value - truth);
    CAPTURE(p, omega, seed, miss, fitted.error, fitted.systematic);
    CHECK(miss > 5 * fitted.error);
    CHECK(miss < 2 * total_error(fitted));
    CHECK(total_error(fitted) < 4 * miss);
  }
}

TEST_CASE("sizes that are too alike to show a drift say so in their error") {
  const auto error_over = [](double ratio) {
    Random random({1, 2});
    Curves curves;
    for (const double size : {32 / ratio, 32.0, 32 * ratio}) {
      curves.push_back({size});
      for (int i = -20; i <= 20; ++i) {
        const double control = 2 + 0.3 * i / size;
        curves.back().points.push_back({control, testing::step(size, control) + 0.002 * random.normal(), 0.002});
      }
    }
    return collapse(curves, dimensionless).parameters[nu].systematic;
  };
  CHECK(error_over(4) < 0.01);
  CHECK(error_over(1.2) > 4 * error_over(4));
}
