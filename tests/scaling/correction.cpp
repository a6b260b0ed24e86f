#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "base/error.hpp"
#include "scaling/collapse.hpp"
#include "scaling/least_squares.hpp"
#include "scaling/synthetic.hpp"

using namespace infodim;
using namespace infodim::scaling;

namespace {

/// Tc = 2, nu = 1 and omega = 0.8, with one of three shapes of G.
Curves with_correction(int shape, double amplitude, double noise, int seed) {
  const auto law = [=](double size, double control) {
    const double f = testing::step(size, control), x = size * (control - 2) / 4;
    return f + amplitude * std::pow(size, -0.8) * std::array{1 + 0.3 * x, 1 + f, 1 - f * f}[shape];
  };
  return testing::synthetic(law, noise, seed);
}

double misses(const Fitted& fitted, double truth) {
  return std::abs(fitted.value - truth) / std::hypot(fitted.error, fitted.systematic);
}

const Options plain{.fixed = {std::nullopt, std::nullopt, 0}}, corrected{.fixed = plain.fixed, .correction = true};

}  // namespace

TEST_CASE("least squares find a decay, and the straight line's textbook errors") {
  std::vector<Point> points(9);
  for (int i = 0; i < 9; ++i) points[i] = {i - 4.0, 1 + 3 * std::exp(-0.4 * i), 0.1};
  const auto design = [](std::span<const double> unknowns, std::vector<Term>& terms) {
    for (int i = 0; i < 9; ++i) terms.insert(terms.end(), {{0, 1}, {1, std::exp(-unknowns[0] * i)}});
  };
  const Solution decay = least_squares({points, 2, design}, std::array{Unknown{2, 0.01, 10}});
  CHECK(std::abs(decay.unknowns[0].value - 0.4) < 1e-6);
  CHECK(std::abs(decay.coefficients[1].value - 3) < 1e-5);
  // From the inverse of the whole 3 x 3 curvature, with the exact derivatives.
  CHECK(std::abs(decay.unknowns[0].error - 0.0421458) < 1e-6);
  CHECK(std::abs(decay.coefficients[0].error - 0.0990410) < 1e-6);
  CHECK(least_squares({points, 2, design}, std::array{Unknown{2, 0.5, 10}}).unknowns[0].value == 0.5);
  const Solution line = fit_polynomial(points, 2);
  CHECK(std::abs(line.coefficients[0].error - 0.1 / 3) < 1e-9);
  CHECK(std::abs(line.coefficients[1].error - 0.1 / std::sqrt(60)) < 1e-9);
}

TEST_CASE("a correction removes the plain fit's bias, and finds omega") {
  const Curves curves = with_correction(GENERATE(0, 1, 2), 0.6, 0.002, 0);
  const Fitted biased = collapse(curves, plain).parameters[tc];
  CHECK(std::abs(biased.value - 2) > 5 * biased.error);
  const Collapse found = collapse(curves, corrected);
  REQUIRE(found.collapses());
  CHECK(found.fit->quality.value < 2);
  CHECK(std::abs(found.parameters[tc].value - 2) < std::abs(biased.value - 2) / 4);
  CHECK(misses(found.parameters[tc], 2) < 2.5);
  CHECK(misses(found.parameters[nu], 1) < 2.5);
  CHECK(found.omega->determined);
  CHECK(misses(found.omega->fitted, 0.8) < 2.5);
}

TEST_CASE("a weak correction leaves omega open, unless it is given") {
  const Curves curves = with_correction(1, 0.05, 0.01, 0);
  const Collapse open = collapse(curves, corrected);
  CHECK_FALSE(open.omega->determined);
  CHECK(open.warnings.at(0).starts_with("the data cannot determine omega"));
  for (const double allowed : open.omega->allowed) {
    const Collapse held = collapse(curves, {.fixed = {std::nullopt, std::nullopt, 0, allowed}});
    CHECK((held.omega->fitted.fixed && held.omega->fitted.value == allowed));
    CHECK(misses(open.parameters[tc], held.parameters[tc].value) < 1.1);
  }
  CHECK_THROWS_AS(collapse(from_size(curves, 32), corrected), BadInput);
}

TEST_CASE("a correction that no variation can check says that its systematic errors are unknown") {
  const auto warns = [](const Collapse& result) {
    REQUIRE(result.collapses());
    return std::ranges::any_of(result.warnings, [](const std::string& text) { return text.starts_with("no other"); });
  };
  // Three sizes leave none to drop, and both other windows hold every point as well.
  const Options wide{.window = Window{-20, 20}, .fixed = {std::nullopt, std::nullopt, 0, 0.8}};
  const Curves curves = with_correction(0, 0.6, 0.002, 0);
  CHECK(warns(collapse(from_size(curves, 16), wide)));
  CHECK_FALSE(warns(collapse(curves, wide)));
}
