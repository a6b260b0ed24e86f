// From the text of an experiment file to its tasks, or to the reason why not.
#include "experiment/plan.hpp"

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "base/error.hpp"
#include "base/random.hpp"
#include "support/scratch.hpp"

using namespace infodim;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::MessageMatches;

namespace {

const std::string start = "data:\n  source: ising\n", one_point = start + "  L: 5\n  T: 2.3\n";

Plan plan_of(const std::string& text, const std::vector<std::string>& overrides = {}) {
  const testing::Scratch scratch;
  return plan_tasks(read_experiment(scratch.write("sweep.yaml", text), overrides));
}

std::set<std::string> ids_of(const std::string& text, const std::vector<std::string>& overrides = {}) {
  std::set<std::string> ids;
  for (const Task& task : plan_of(text, overrides).tasks) ids.emplace(task.id());
  return ids;
}

}  // namespace

TEST_CASE("overlapping ranges give each temperature once") {
  const Plan plan = plan_of(
      start + "  L: 5\n  T: [{from: 2.0, to: 2.5, step: 0.1}, {from: 2.20, to: 2.35, step: 0.01}, [2, 2.30]]\n");
  CHECK(plan.tasks.size() == 20);
}

TEST_CASE("a range equals the list that a person would type, in either direction") {
  Random random({4, 4});
  for (int round = 0; round < 50; ++round) {
    const uint32_t first = random.below(3000), step = 1 + random.below(200), count = 1 + random.below(30);
    const auto decimal = [&](uint32_t i) {
      return fmt::format("{}.{:03}", (first + i * step) / 1000, (first + i * step) % 1000);
    };
    std::string list;
    for (uint32_t i = 0; i < count; ++i) list += decimal(i) + ", ";
    const auto typed = ids_of(one_point, {"T=" + list});
    CHECK(typed.size() == count);
    CHECK(typed == ids_of(one_point,
                          {fmt::format("T={{from: {}, to: {}, step: {}e-3}}", decimal(0), decimal(count - 1), step)}));
    CHECK(typed == ids_of(one_point,
                          {fmt::format("T={{from: {}, to: {}, step: -{}e-3}}", decimal(count - 1), decimal(0), step)}));
  }
}

TEST_CASE("identity follows values, not their spelling, order or defaults") {
  const auto plain = ids_of(one_point);
  CHECK(plain == std::set{fingerprint({{"source", "ising"}, {"L", 5.0}, {"T", 2.3}, {"seed", 0.0}})});
  CHECK(plain ==
        ids_of("seeds: [0]\ntraining: {learning_rate: 0.0005}\ndata: {T: 2.30, N: 1e4, L: 5.0, source: ising}"));
  CHECK(plain == ids_of("\xEF\xBB\xBF"
                        "data:\r\n  source: ising # caf\xE9\r\n  L: '5'\r\n  T: +23e-1\r\ntraining:\r\n"));
  CHECK(plain != ids_of(one_point + "training: {learning_rate: 1e-4}"));
  CHECK(number(plan_of(one_point + "training: {learning_rate: 1e-4}").tasks[0].values(), "learning_rate") == 0.0001);
}

TEST_CASE("grids multiply, documents unite, and settings that do not apply make no duplicates") {
  CHECK(plan_of(start + "  L: [5, 7]\n  T: [1, 2, 3]\nestimator: {kz: [2, 4]}\nseeds: 5").tasks.size() == 60);
  CHECK(plan_of(one_point + "seeds: 2\n---\n" + one_point + "seeds: [1, 7]\n---\n").tasks.size() == 3);
  CHECK(plan_of(one_point + "  noise: [0, 1]\nestimator: {method: [neural, none], kz: [2, 4, 8]}").tasks.size() == 7);
  CHECK(plan_of(one_point + "---\n" + one_point + "  N: 500", {"L=13,23", "seeds=3"}).tasks.size() == 12);
  CHECK(plan_of(one_point, {"seeds=[3]"}).tasks.at(0).seed == 3);
}

TEST_CASE("noise on the boundary comes with a caution") {
  CHECK(plan_of(one_point + "  reduce: boundary").cautions.empty());
  CHECK(plan_of(one_point + "  reduce: boundary\n  noise: 0.5").cautions.size() == 1);
}

TEST_CASE("a bad file is refused with its line, its value and a remedy") {
  std::string laughs = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int i = 1; i < 12; ++i) {
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  }
  const auto [text, message] = GENERATE_REF(table<std::string, std::string>({
      {start + "  L: 16.5\n  T: 2", "sweep.yaml:3: L cannot be '16.5'; give a whole number from 3 to 512"},
      {start + "  L: 5\n  T:\n    - 2\n    - -1", ":4: T cannot be '-1' for this source; give a number from 0"},
      {start + "  L: [5, 1024]\n  T: 2", ":3: L cannot be '1024' for this source; give a whole number from 3 to 512"},
      {start + "  L: 5\n  T: .nan", ":4: T cannot be '.nan'"},
      {start + "  L: 5\n  T: 2,3", ":4: T cannot be '2,3'; write a list as [1, 2]"},
      {start + "  L: 5\n  T: [2,25, 2,3]", ":4: the list for T seems to have decimal commas"},
      {start + "  L: 5\n  T:\n", ":4: T has an empty value"},
      {start + "  L: []\n  T: 2", ":3: L has an empty value"},
      {start + "  L: 5", "'T' is missing; add it under 'data:'"},
      {one_point + "  L: 7", ":5: 'L' is given twice, on lines 3 and 5"},
      {one_point + "  test: 0.2\ntraining: {test: 0.3}", ":6: 'test' is also given at"},
      {one_point + "training:\n  bacth: 64", ":6: unknown setting 'bacth' in 'training'; did you mean 'batch'?"},
      {one_point + "  kz: 4", ":5: 'kz' is not a setting of 'data'; move it to 'estimator'"},
      {one_point + "seed: 4", ":5: unknown key 'seed'; did you mean 'seeds'?"},
      {one_point + "seeds: 0", ":5: seeds cannot be '0'"},
      {one_point + "  split: diagnoal", ":5: split cannot be 'diagnoal'; did you mean 'diagonal'?"},
      {one_point + "estimator:\n  method: none\n  kz: 4", ":7: no task of 'sweep' uses 'kz'"},
      {one_point + "  split: quadrants\n  reduce: boundary", ":6: reduce: boundary does not go with split: quadrants"},
      {start + "  L: 5\n  T: 1e6\n  sampler: metropolis", ":5: sampler: metropolis does not work above T = 100"},
      {one_point + "training: {test: 9999}", ":5: test = 9999 holds out 9999 of N = 10000 rows"},
      {one_point + "analysis: {windwo: [-3, 3]}", "did you mean 'window'?"},
      {start + "  L: 5\n  T: {from: 2, to: 3, step: 0}", ":4: T: a step of 0 never leads from 2 to 3"},
      {start + "  L: 5\n  T: {from: 2, to: 3, step: -0.1}", "a step of -0.1 never leads"},
      {start + "  L: 5\n  T: {from: 2, to: 3}", "the range lacks 'step'"},
      {start + "  L: 5\n  T: {from: 2, to: 3, step: 1e-9}", "limit of 10 million"},
      {start + "  L: {from: 3, to: 502}\n  T: {from: 1, to: 2, step: 0.001}\nseeds: 100", "limit of 10 million"},
      {one_point + "seeds: 1e12", "limit of 10 million"},
      {one_point + "seeds: 9000000\n---\n" + one_point + "seeds: 9000000",
       ":7: this grid brings the tasks to 18000000"},
      {start + "  L: 5\n  T: [&a {from: 1, to: 9, step: 1e-6}, *a, *a]", ":4: T has 16000002 values"},
      {start + "  L: {from: 5, to: 6, step: 0.5}\n  T: 2", ":3: L cannot be '5.5'"},
      {laughs, "limit of 1000000 entries"},
      {start + "  L: &self [*self]", "limit of 16 levels"},
      {start + "  L: " + std::string(100'000, '['), "not valid YAML"},
      {start + "\tL: 5", R"(at "\tL: 5"; indent with plain spaces)"},
      {"{data: {source: ising}},\n", ":1: this is not valid YAML (stray punctuation)"},
      {one_point + "name: \"my study\nseeds: 10\n", ":5: this is not valid YAML (a quote is not closed)"},
      {"name: 'it''s\n" + one_point + "  split: 'rows'", ":1: this is not valid YAML (a quote is not closed)"},
      {one_point + "  <<: 3", ":5: '<<' merges keys"},
      {"# nothing\n", "it has no settings"},
      {"L,T\n13,2.3\n", "must hold lines of the form 'key: value'"},
  }));
  CAPTURE(text.substr(0, 200));
  CHECK_THROWS_MATCHES(plan_of(text), BadInput, MessageMatches(ContainsSubstring(message)));
}

TEST_CASE("merged keys yield to a map's own, and a quoted text may go on under its key") {
  const Plan plan = plan_of(
      "name: \"a \\\"long\\\"\n  name\"\nbase: &base {source: ising, L: 5, T: [2, 3]}\n"
      "data:\n  <<: [*base, {L: 9, N: 500}]\n  T: 2.5\n");
  REQUIRE(plan.tasks.size() == 1);
  CHECK(plan.tasks[0].id() == plan_of("data: {source: ising, L: 5, T: 2.5, N: 500}").tasks[0].id());
}

TEST_CASE("a bad --set is refused in the same way") {
  const auto [argument, message] = GENERATE(table<std::string, std::string>({
      {"L=2", "--set L=2: L cannot be '2'"},
      {"L", "write NAME=VALUES"},
      {"L=", "L has an empty value"},
      {"L=[5", "not valid YAML"},
      {"epoch=3", "did you mean 'epochs'?"},
  }));
  CHECK_THROWS_MATCHES(plan_of(one_point, {argument}), BadInput, MessageMatches(ContainsSubstring(message)));
}

TEST_CASE("a mangled file gives tasks or BadInput, and never anything else") {
  const std::string clean =
      start + "  L: [5, 7]\n  T: {from: 2, to: 3, step: 0.5}\nseeds: 2\nanalysis: {window: [-3, 3]}\n";
  const std::string letters = "{}[]:,-&*!|>'\"#? \n\t~0e.";
  Random random({8, 1});
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string text = clean;
    for (int edit = 0; edit < 2; ++edit) text[random.below(text.size())] = letters[random.below(letters.size())];
    CAPTURE(text);
    try {
      const Plan plan = plan_of(text);
      CHECK_FALSE(plan.tasks.empty());
    } catch (const BadInput&) {
      ++refused;
    }
  }
  CHECK(refused > 500);
}
