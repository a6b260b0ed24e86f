// Canonical correlations, the neighbour estimators and the circle bound.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cmath>
#include <numbers>

#include "base/random.hpp"
#include "estimators/classical/classical.hpp"

using namespace infodim;
using Catch::Matchers::WithinAbs;

TEST_CASE("CCA gives the correlations that were built in, whatever columns repeat or stay constant") {
  // Walsh functions are exactly orthonormal, so the sample has exactly these correlations: 0.8 and 0.6.
  const auto walsh = [](int row, int bit) { return (row >> bit & 1) * 2.0F - 1; };
  Dataset data{{64, 4}, {64, 3}, 32};
  for (int row = 0; row < 64; ++row) {
    const float a = walsh(row, 0), b = walsh(row, 1);
    const float u = 0.8F * a + 0.6F * walsh(row, 2), v = 0.6F * b + 0.8F * walsh(row, 3);
    data.x.reals.insert(data.x.reals.end(), {a + b + 100, 1000 * (a - b), 7, 2 * a});
    data.y.reals.insert(data.y.reals.end(), {u + 2 * v, v, walsh(row, 4) - u});
  }
  const Cca found = canonical_correlations(data, 64);
  REQUIRE(found.correlations.size() == 2);
  CHECK_THAT(found.correlations[0], WithinAbs(0.8, 1e-6));
  CHECK_THAT(found.correlations[1], WithinAbs(0.6, 1e-6));
  CHECK_THAT(found.mi_bits, WithinAbs(-std::log2(0.6 * 0.8), 1e-5));
  CHECK_THAT(found.mi_test_bits, WithinAbs(found.mi_bits, 1e-5));
  CHECK_THAT(canonical_correlations(data, 1).mi_bits, WithinAbs(-std::log2(0.6), 1e-5));
  CHECK(!found.saturated);
  CHECK(canonical_correlations({data.x, data.x, 32}, 64).saturated);
}

TEST_CASE("the neighbour estimators find 2 on a square, with copies and near-copies too") {
  const int repeats = GENERATE(1, 2, 5);
  const double jitter = GENERATE(0.0, 1e-6, 1e-5);
  Random random({3, 5});
  View view{2000 * repeats, 3};
  for (int point = 0; point < 2000; ++point) {
    const double u = random.uniform(), v = random.uniform();
    for (int copy = 0; copy < repeats; ++copy) {
      for (const double value : {0.6 * u, 0.8 * u, v})
        view.reals.push_back(value + (copy > 0 ? jitter * random.normal() : 0));
    }
  }
  const IntrinsicDimension found = intrinsic_dimension(view, 20);
  CHECK_THAT(found.levina_bickel, WithinAbs(2, 0.2));
  CHECK_THAT(found.two_nn, WithinAbs(2, 0.2));
  CHECK_THAT(found.copies, WithinAbs(2000 * (repeats - 1), 12));
}

TEST_CASE("nearest rows are those of a plain search, far from the origin too") {
  Random random({8, 1});
  RowMajor<float> points(300, 37);
  for (int i = 0; i < points.size(); ++i) points.data()[i] = 1000 * (i / 37 % 2) + random.normal();
  const std::vector<int> rows = random.permutation(300);
  const auto found = nearest_rows(points, rows, rows, 5);
  for (int i = 0; i < 300; ++i) {
    std::vector<Neighbour> all;
    all.reserve(rows.size());
    for (const int other : rows) all.push_back({(points.row(other) - points.row(rows[i])).norm(), other});
    std::ranges::sort(all);
    REQUIRE(found[i] == std::vector(all.begin() + 1, all.begin() + 6));
  }
}

TEST_CASE("the circle bound equals its series of Bessel functions") {
  const auto [bits, lambda, kappa] =
      GENERATE(table<double, double, double>({{0.5, 2, 0.8}, {1, 5, 0.6}, {0.1, 0.5, 1.3}}));
  double expected_log = 0;
  for (int point = -700; point <= 700; ++point) {
    const double z = point / 100.0;
    double sum = std::cyl_bessel_i(0, lambda);
    for (int n = 1; n < 40; ++n)
      sum += 2 * std::cyl_bessel_i(n, lambda) * std::cos(n * kappa * z) * std::exp(-n * n * kappa * kappa / 2);
    expected_log += 0.01 * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi) * std::log(sum);
  }
  const double nats = lambda * std::exp(-kappa * kappa * (1 - std::sqrt(1 - std::exp2(-2 * bits)))) - expected_log;
  CHECK_THAT(circle_bits(bits, lambda, kappa), WithinAbs(nats / std::numbers::ln2, 1e-5));
  const double best = best_circle(bits).mi_bits;
  CHECK((nats / std::numbers::ln2 < best && best < bits));
}
