#include "report/sweeps.hpp"

#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

#include "report/findings.hpp"

using namespace infodim;
using namespace infodim::scaling;

namespace {

FinishedTasks pointers_to(const std::vector<FinishedTask>& tasks) {
  FinishedTasks all;
  for (const FinishedTask& task : tasks) all.push_back(&task);
  return all;
}

}  // namespace

TEST_CASE("of too many lines, a sweep keeps those nearest the source's own critical point") {
  const auto kept = [](const Criticality& criticality, double focus) {
    std::vector<FinishedTask> tasks;
    for (int T = 1; T <= 12; ++T) {
      for (const double kz : {2.0, 4.0}) {
        const Values settings = {{"source", "file"}, {"L", 8.0}, {"T", 1.0 * T}, {"kz", kz}, {"seed", 0.0}};
        tasks.push_back({settings, {{{"mi_bits", 1.0 * T}}}, criticality});
      }
    }
    const Json lines = report::sweeps(pointers_to(tasks), {}, focus).at(0).at("lines").at("mi_bits");
    REQUIRE(lines.size() == 1);
    return lines[0]["points"][0]["y"].get<double>();
  };
  CHECK(kept({"L", "T", 4.9}, 9) == 5);
  CHECK(kept({"L", "T"}, 9) == 9);
}

TEST_CASE("a sweep with too many lines takes a figure for each size, and drops none") {
  std::vector<FinishedTask> tasks;
  for (const double L : {8, 12, 16}) {
    for (const double noise : {0, 1, 2, 3}) {
      for (const double kz : {2, 4}) {
        const Values settings = {{"source", "file"}, {"L", L}, {"T", 2 + 1 / L}, {"noise", noise}, {"kz", kz}};
        tasks.push_back({settings, {{{"mi_bits", L + noise / 10}}}, {"L", "T", 2}});
      }
    }
  }
  const Json figures = report::sweeps(pointers_to(tasks), {.against = {"kz"}}, 2);
  REQUIRE(figures.size() == 3);
  for (const Json& figure : figures) CHECK(figure["lines"]["mi_bits"].size() == 4);
  CHECK(figures[1]["at"].get<std::string>().starts_with("L=12"));
}

TEST_CASE("whole numbers are summarised by the commonest, among all the seeds that were asked") {
  const std::array columns = {Quantity{.name = "dimension", .kind = Quantity::Kind::count},
                              Quantity{.name = "modes", .kind = Quantity::Kind::count}};
  std::vector<FinishedTask> tasks;
  for (const Values& results : std::vector<Values>{{{"dimension", 2.0}, {"modes", 4.0}, {"mi_test_bits", 0.1}},
                                                   {{"dimension", 2.0}, {"modes", 4.0}, {"mi_test_bits", 0.1}},
                                                   {{"dimension", 5.0}, {"modes", 4.0}, {"mi_test_bits", 0.1}},
                                                   {{"modes", 1.0}, {"mi_test_bits", 0.1}},
                                                   {{"mi_test_bits", 0.1}}}) {
    tasks.push_back({{{"source", "file"}}, {results}, {}, columns});
  }
  const Json table = report::points_table(pointers_to(tasks), default_min_bits);
  REQUIRE(table["columns"].back() == "modes");
  const Json& dimension = table["rows"][0]["cells"][table["columns"].size() - 2];
  CHECK(dimension["y"] == 2);
  CHECK(dimension["share"] == 0.5);
  CHECK(dimension["gated"] == false);
}

TEST_CASE("the report's headline is the first group that collapses") {
  Random random = bootstrap_stream();
  std::vector<FinishedTask> tasks;
  for (const double noise : {0, 1, 2}) {
    for (const double L : {8, 16, 32}) {
      for (int i = 0; i < 30; ++i) {
        const double T = 1.8 + 0.04 * (i % 10), y = std::tanh((T - 2) * (noise == 0 ? 1 : L / 4));
        tasks.push_back(
            {{{"L", L}, {"T", T}, {"noise", noise}}, {{{"binder", y + 0.01 * random.normal()}}}, {"L", "T"}});
      }
    }
  }
  const Json found = report::findings(pointers_to(tasks), {}, {}, std::identity());
  CHECK(found["headline"] == Json{{"fit", 1}, {"groups", 3}, {"collapsing", 2}});
}
