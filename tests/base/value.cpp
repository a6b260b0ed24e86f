#include "base/value.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "base/random.hpp"

using namespace infodim;

TEST_CASE("every spelling of a number has one canonical text") {
  for (const char* spelling : {"1e4", "10000", "10000.0", "+1.0E+4"})
    CHECK(to_text(*parse_number(spelling)) == "10000");
  CHECK(to_text(*parse_number("1e-4")) == "0.0001");
  // Identities hash these texts, so where the exponent form begins must never change.
  CHECK(to_text(*parse_number("0.00001")) == "1e-05");
  CHECK(to_text(*parse_number("1e15")) == "1000000000000000");
  CHECK(to_text(*parse_number("2.30")) == "2.3");
  CHECK(to_text(*parse_number("-0")) == "0");
  for (const char* spelling : {"", "2,3", "1 000", "nan", "inf", "1e999", "0x10", "+-1"}) {
    CHECK_FALSE(parse_number(spelling));
  }
}

TEST_CASE("canonical texts read back as the same number") {
  Random random({5, 6});
  for (int i = 0; i < 2000; ++i) {
    const double value = random.normal() * std::pow(10, 20 * random.normal());
    CHECK(parse_number(to_text(value)) == value);
  }
}
