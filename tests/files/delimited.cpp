#include "files/delimited.hpp"

#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>

#include "base/random.hpp"

using namespace infodim;
using Catch::Matchers::ContainsSubstring;

namespace {

NumberTable read_saved(const std::string& text, const std::vector<std::string>& wanted = {}) {
  struct Scratch {
    std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("infodim-" + std::to_string(getpid()) + ".csv");
    ~Scratch() { unlink(path.c_str()); }
  } const file;
  std::ofstream(file.path, std::ios::binary) << text;
  return read_delimited(file.path, wanted, 4);
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  const std::string text = GENERATE(
      "L,T,y,e\n8,2.5,-1,0.01\n16,2,3,0.5\n", "8 2.5  -1\t1D-2\n  16 2 3 .5", "8, 2.5, -1, 0.01\r16, 2, 3, 0.5\r",
      "\xEF\xBB\xBFL;T;y;e\r\n8;2,5;-1;0,01\r\n;;;\r\n16;2;3;0,5\r\n", "8 2,5 -1 0,01\n16 2 3 0,5\n",
      "Run 7,,,\n\nL,T,y,e\n8,\"2,5\",−1,\"0,01\"\n16,2,3,\"0,5\"\n", ",L,T,y,e\n0,8,2.5,-1,0.01\n1,16,2,3,0.5\n",
      "# L T y e\n8 2.5 -1 0.01 # cold\n\n% next\n16 2 3 0.5\n", "L|T|y|e\n8|2.5|-1|0.01\nL|T|y|e\n16|2|3|0.5\n",
      "L\tT\ty\te\tnote\n8\t2.5\t-1\t0.01\ta, b\n16\t2\t3\t0.5\t\n");
  CAPTURE(text);
  CHECK(read_saved(text).values == std::vector<double>{8, 2.5, -1, 0.01, 16, 2, 3, 0.5});
}

TEST_CASE("columns are chosen by name or number") {
  const NumberTable table = read_saved("# run size temp\na 8 2.5\nb 16 2\n", {"temp", "2"});
  CHECK(table.values == std::vector<double>{2.5, 8, 2, 16});
  CHECK(table.lines == std::vector<size_t>{2, 3});
  CHECK_THROWS_WITH(read_saved("size,temp\n8,2\n", {"tmep"}), ContainsSubstring("did you mean 'temp'"));
}

TEST_CASE("what could be misread is refused, with its place") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"8,2.5,NA,0.01\n16,2,3,0.5\n16,3,3,0.5\n", "line 1, column 3 holds 'NA'"},
      {"L,T,y,e\n8,2.5,1,0.01\n16,2,,0.5\n16,3,3,0.5\n", "line 3, column 'y' is empty"},
      {"8 2.5 1 0.01\n16 2 0.5\n16 3 3 0.5\n", "line 2 has 3 cells"},
      {"L,T,y,e\n8,2,5,1,5,0,01\n16,2,5,3,5,0,5\n", "decimal points"},
      {"1,024;2.5;1;0.01\n16;2;3;0.5\n", "'1,024' on line 1"},
      {"1,024;2;1;1\n16;2;3;1\n", "decimals or thousands"},
      {std::string("8\0,\0", 4), "UTF-8"},
      {"", "no rows"},
  }));
  CHECK_THROWS_WITH(read_saved(text), ContainsSubstring(message));
}

TEST_CASE("a table is read back whatever its separator, decimal mark, title, header, line ends and empty rows") {
  Random random({4, 12});
  const auto one_of = [&](std::initializer_list<const char*> texts) {
    return std::string(texts.begin()[random.below(texts.size())]);
  };
  for (int round = 0; round < 500; ++round) {
    const std::string separator = one_of({",", ", ", ";", "\t", " ", "|"}), end = one_of({"\n", "\r\n", "\r"});
    const bool decimal_comma = separator[0] != ',' && random.below(2) == 0;
    const size_t columns = 2 + random.below(5), rows = 3 + random.below(20);
    std::string text = one_of({"", "", "Mesures d'été", "# made by a script"});
    text += text.empty() ? "" : end;
    const uint32_t header = random.below(3);
    for (size_t c = 0; c < columns && header > 0; ++c) {
      text +=
          (header == 1 ? "\"é" + std::to_string(c) + "\"" : std::to_string(c)) + (c + 1 < columns ? separator : end);
    }
    std::vector<double> values;
    for (size_t i = 0; i < rows * columns; ++i) {
      std::string cell = std::to_string(30 * random.normal());
      values.push_back(*parse_number(cell));
      if (decimal_comma) std::ranges::replace(cell, '.', ',');
      text += cell;
      text += (i + 1) % columns > 0 ? separator : end;
      if ((i + 1) % columns == 0 && random.below(8) == 0) text += end;
    }
    CAPTURE(text);
    REQUIRE(read_table(text, {}, SIZE_MAX, Missing::refused).values == values);
  }
}
