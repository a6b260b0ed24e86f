#include "base/clock.hpp"

#include <catch2/catch_test_macros.hpp>

using namespace infodim;

TEST_CASE("durations are read as people and Slurm write them") {
  CHECK(parse_duration("90") == 90);
  CHECK(parse_duration("0.5s") == 0.5);
  CHECK(parse_duration("15m") == 900);
  CHECK(parse_duration("2h") == 7200);
  CHECK(parse_duration("10:30") == 630);
  CHECK(parse_duration("01:30:00") == 5400);
  CHECK(parse_duration("2-00:00:08") == 172808);
  for (const char* text : {"", "soon", "-5", "0", "1:2:3:4", "1-", "5 m", "-1:00"}) CHECK_FALSE(parse_duration(text));
}
