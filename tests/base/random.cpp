#include "base/random.hpp"

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <numeric>

using namespace infodim;

TEST_CASE("Philox gives its authors' known answers") {
  const auto words = [](Key key, Words counter) { return std::to_array(philox(key, counter).word); };
  CHECK(words({0, 0}, {{0, 0, 0, 0}}) == std::array<uint32_t, 4>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(words({0xa4093822, 0x299f31d0}, {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}) ==
        std::array<uint32_t, 4>{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("a fingerprint is Python's uuid5 of the canonical text") {
  CHECK(fingerprint({{"T", 2.30}, {"L", 13.0}, {"source", "ising"}}) == "8ea0f051-1838-5388-8eeb-44e9333ec4ab");
}

TEST_CASE("normal draws have the moments of a unit normal") {
  Random random({1, 2});
  const int count = 200'000;
  double first = 0, second = 0, fourth = 0;
  for (int i = 0; i < count; ++i) {
    const double z = random.normal();
    first += z / count;
    second += z * z / count;
    fourth += z * z * z * z / count;
  }
  CHECK(std::abs(first) < 4 * std::sqrt(1.0 / count));
  CHECK(std::abs(second - 1) < 4 * std::sqrt(2.0 / count));
  CHECK(std::abs(fourth - 3) < 4 * std::sqrt(96.0 / count));
}

TEST_CASE("a shuffle puts each item in each place equally often") {
  const int rounds = 20'000;
  std::array<std::array<int, 4>, 4> counts{};
  for (int part = 0; part < rounds; ++part) {
    std::array items{0, 1, 2, 3};
    Random({3, 4}, part).shuffle(items);
    for (int place = 0; place < 4; ++place) ++counts[place][items[place]];
  }
  for (const auto& place : counts) {
    for (const int count : place) CHECK(std::abs(count - rounds / 4) < 4 * std::sqrt(rounds * 3.0 / 16));
  }
}
