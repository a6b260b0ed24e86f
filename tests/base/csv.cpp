#include "base/csv.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cmath>

using namespace infodim;

TEST_CASE("a CSV line keeps numbers as numbers and texts as texts") {
  CHECK(csv_line({-1.5, std::nan(""), "plain", "a,b", "say \"x\"", "=1+1"}) ==
        "-1.5,,plain,\"a,b\",\"say \"\"x\"\"\",'=1+1\n");
}
