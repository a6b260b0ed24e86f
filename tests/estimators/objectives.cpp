// Each objective on small matrices of scores, against values worked out by hand.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cmath>

#include "estimators/neural/critic.hpp"
#include "estimators/neural/libtorch_module.hpp"
#include "support/instruction_sets.hpp"
#include "support/one_trial.hpp"

using namespace infodim;
using Catch::Matchers::WithinAbs;

namespace {

/// A separable critic whose scores are this n x n matrix: both views are one-hot, x's encoder reads the matrix's row,
/// and y's passes its input on.
void check_nats(const std::vector<float>& scores, int n, const Training& training, double truth) {
  std::vector<float> identity(n * n);
  for (int i = 0; i < n; ++i) identity[i * n + i] = 1;
  const View view{.rows = n, .width = n, .reals = identity};
  const Dataset data{view, view, n};
  const Architecture architecture{.critic = CriticKind::separable, .kz = n, .depth = 1, .width = n};
  const LayerWeights same{n, n, identity, std::vector<float>(n)};
  const Weights weights = {same, {n, n, scores, std::vector<float>(n)}, same, same};
  const auto plain = testing::make_plain_critic(data, architecture, training, weights, {}, Precision::float64);
  CHECK_THAT(plain->information_nats({0, n}), WithinAbs(truth, 1e-6));
  testing::on_every_instruction_set([&] {
    CHECK_THAT(make_tuned_critic(data, architecture, training, weights)->information_nats({0, n}),
               WithinAbs(truth, 1e-5 + 0x1p-23 * std::ranges::max(scores)));
  });
}

}  // namespace

TEST_CASE("each objective has its value by hand") {
  // exp(S) = [[4, 1, 2], [1, 6, 1], [3, 2, 5]]: the rows sum to 7, 8, 10, the columns to 8, 9, 8, the rest to 10.
  std::vector<float> scores = {4, 1, 2, 1, 6, 1, 3, 2, 5};
  for (float& score : scores) score = std::log(score);
  const double diagonal = std::log(120) / 3, rows = std::log(560) / 3, columns = std::log(576) / 3;
  check_nats(scores, 3, {.objective = Objective::infonce}, diagonal - rows + std::log(3));
  check_nats(scores, 3, {.objective = Objective::symmetric_infonce}, diagonal - (rows + columns) / 2 + std::log(3));
  check_nats(scores, 3, {.objective = Objective::mine}, diagonal - std::log(10.0 / 6));
  check_nats(scores, 3, {.objective = Objective::smile}, diagonal - std::log(10.0 / 6));
  // Clipped at ln 2, the 3 counts as 2, and the diagonal is left alone.
  check_nats(scores, 3, {.objective = Objective::smile, .clip = std::log(2)}, diagonal - std::log(9.0 / 6));
  check_nats({1, -7, 9, 3}, 2, {.objective = Objective::smile}, 2 - std::log(std::cosh(5)));
}

TEST_CASE("scores of 1000 do not overflow") {
  check_nats({1000, 0, 0, 1000}, 2, {.objective = GENERATE(Objective::symmetric_infonce, Objective::infonce)},
             std::log(2));
  check_nats({1001, 1000, 1000, 1001}, 2, {.objective = Objective::mine}, 1);
}
