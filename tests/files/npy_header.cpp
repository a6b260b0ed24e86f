#include "files/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <catch2/catch_test_macros.hpp>

#include "base/error.hpp"
#include "base/random.hpp"

using namespace infodim;

TEST_CASE("any header that a writer could make is read back, and any damage to it is refused or harmless") {
  Random random({11, 3});
  for (int round = 0; round < 3000; ++round) {
    NpyHeader header{"fiub" [random.below(4)], size_t { 1 } << random.below(4), random.below(2) == 0,
                     random.below(2) == 0};
    header.shape.resize(random.below(5));
    for (size_t& length : header.shape) length = size_t{random.word()} >> random.below(32);
    const char quote = "'\""[random.below(2)];
    const std::string gap(random.below(3), ' ');
    const std::vector<std::string> entries = {
        fmt::format("{0}descr{0}:{1}{0}{2}{3}{4}{0}", quote, gap, header.big_endian ? '>' : '<', header.kind,
                    header.item_bytes),
        fmt::format("{0}fortran_order{0}{1}:{1}{2}", quote, gap, header.column_major ? "True" : "False"),
        fmt::format("{0}shape{0}: ({1}{2})", quote, fmt::join(header.shape, random.below(2) == 0 ? "L, " : ","),
                    header.shape.size() == 1 ? "," : "")};
    std::string text = "{";
    for (const int entry : random.permutation(3)) text += entries[entry] + "," + gap;
    text += "}\n";
    CAPTURE(text);
    REQUIRE(parse_npy_header(text) == header);

    // A text that is cut short either lost nothing that matters, or is refused.
    try {
      const NpyHeader read = parse_npy_header(text.substr(0, random.below(text.size())));
      REQUIRE(read == header);
    } catch (const BadInput&) {
      continue;
    }
  }
}

TEST_CASE("the preamble that we write describes its matrix") {
  const std::string preamble = npy_preamble(100'000'000, 1024);
  CHECK((preamble.size() == 128 && preamble.back() == '\n'));
  CHECK(parse_npy_header(preamble.substr(10)) == NpyHeader{'f', 4, false, false, {100'000'000, 1024}});
}
