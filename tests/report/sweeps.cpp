#include "report/sweeps.hpp"

#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

using namespace infodim;
using namespace infodim::scaling;

TEST_CASE("of too many lines, a sweep keeps those nearest the source's own critical point") {
  const auto kept = [](const Criticality& criticality, double focus) {
    std::vector<FinishedTask> tasks;
    for (int T = 1; T <= 12; ++T) {
      for (const double kz : {2.0, 4.0}) {
        const Values settings = {{"source", "file"}, {"L", 8.0}, {"T", 1.0 * T}, {"kz", kz}, {"seed", 0.0}};
        tasks.push_back({settings, {{{"mi_bits", 1.0 * T}}}, criticality});
      }
    }
    FinishedTasks all;
    for (const FinishedTask& task : tasks) all.push_back(&task);
    const Json lines = report::sweeps(all, {}, focus).at(0).at("lines").at("mi_bits");
    REQUIRE(lines.size() == 1);
    return lines[0]["points"][0]["y"].get<double>();
  };
  CHECK(kept({"L", "T", 4.9}, 9) == 5);
  CHECK(kept({"L", "T"}, 9) == 9);
}
