#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "base/error.hpp"
#include "scaling/collapse.hpp"
#include "scaling/separable.hpp"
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

TEST_CASE("a separable fit finds a decay, and the straight line's textbook errors") {
  SeparableModel model{.terms = 2};
  for (int i = 0; i < 9; ++i) model.data.push_back({1 + 3 * std::exp(-0.4 * i), 0.1});
  model.fill = [](auto unknowns, auto design) {
    for (size_t i = 0; i < 9; ++i)
      design[2 * i] = 1, design[2 * i + 1] = unknowns.empty() ? i - 4.0 : std::exp(-unknowns[0] * i);
  };
  const SeparableFit decay = fit_separable(model, std::array{Unknown{2, 0.01, 10}});
  CHECK(std::abs(decay.unknowns[0].value - 0.4) < 1e-6);
  CHECK(std::abs(decay.coefficients[1].value - 3) < 1e-5);
  CHECK(fit_separable(model, std::array{Unknown{2, 0.5, 10}}).unknowns[0].value == 0.5);
  const SeparableFit line = fit_separable(model, {});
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
  for (const double omega : open.omega->allowed) {
    const Collapse held = collapse(curves, {.fixed = plain.fixed, .omega = omega});
    CHECK((held.omega->fitted.fixed && held.omega->fitted.value == omega));
    CHECK(misses(open.parameters[tc], held.parameters[tc].value) < 1.1);
  }
  CHECK_THROWS_AS(collapse(from_size(curves, 32), corrected), BadInput);
}
