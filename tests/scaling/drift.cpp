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
  CHECK(error_over(1.2) > 10 * error_over(4));
}

TEST_CASE("a sweep that reaches deep into a phase is told a range that collapses") {
  // An order parameter that saturates, with the tiny errors of a frozen lattice.
  Curves curves;
  Random random({3, 4});
  for (const double size : {8, 12, 16}) {
    curves.push_back({size});
    for (int i = 0; i < 21; ++i) {
      const double control = 1 + 0.1 * i, x = size * (control / 2.3 - 1);
      const double scaling = std::pow(size, -0.125) * std::pow(std::log1p(std::exp(-3 * x)) + 1 / (20 + x * x), 0.125);
      const double value = control < 1.75 ? 1.1 - 0.01 * control : scaling, error = control < 1.75 ? 1e-5 : 3e-3;
      curves.back().points.push_back({control, value + error * random.normal(), error});
    }
  }
  const Collapse wide = collapse(curves, {});
  REQUIRE_FALSE((wide.collapses() && !wide.is_approximate()));
  REQUIRE(wide.suggestion);
  CHECK(std::abs(wide.suggestion->parameters[tc] - 2.3) < 0.03);
}
