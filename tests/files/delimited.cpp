#include "files/delimited.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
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
  return read_delimited(file.path, {wanted, 4});
}

/// Its values, and its notes.
std::pair<std::string, std::string> spelt(const std::string& text, Header header = Header::automatic) {
  const NumberTable table = read_table(text, {.missing = Missing::allowed, .header = header});
  return {fmt::to_string(fmt::join(table.values, " ")), fmt::to_string(fmt::join(table.notes, "; "))};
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
      {"980;2;1;1\n1.240;2;3;1\n", "'1.240' on line 2 may mark decimals or thousands"},
      {"980\t2\t1\t1\n1.240\t2\t3\t1\n", "'1.240' on line 2 may mark decimals or thousands"},
      {"0,1,2\n5,3,1\n2,2,8\n", "pass --header yes or --header no"},
      {"8,2,1,1,\"\n9,2,1,1,\n7,2,1,1,\"\n6,2,1,1,\n", "a quote on line 1"},
      {"speed\n3,5\n7,25\n", "line 2, '3,5', may be one number with a decimal comma"},
      {"3,5\n7,05\n", "may be one number with a decimal comma"},
      {"a,b\n3,5,1,25\n7,25,2,5\n", "decimal points"},
      {"x,y\n0110,5\n1010,2\n", "column 'x' may hold strings of digits, such as '0110' on line 2"},
      {"1011\n110\n11\n1001\n", "strings of digits"},
      {"0212\n2101\n1120\n", "strings of digits"},
      {"12%,1\n13%,2\n", "holds '12%'"},
      {std::string("8\0,\0", 4), "UTF-8"},
      {"", "no rows"},
  }));
  CHECK_THROWS_WITH(read_saved(text), ContainsSubstring(message));
}

TEST_CASE("ordinary cells are read, and nothing vanishes without a note") {
  const auto [text, values, note] = GENERATE(table<std::string, std::string, std::string>({
      {"a,b\n5,2\n#VALUE!,3\n#REF!,#NAME?\n####,4\n# note\n6, #N/A\n", "5 2 nan 3 nan nan nan 4 6 nan", ""},
      {"5 2\n#WERT! 3\n7 #NV # note\n#TODO! later\n", "5 2 nan 3 7 nan", ""},
      {"ch #1,ch #2\n5,2\n3,4\n", "5 2 3 4", ""},
      {"a,b\n,\n5,2\n,\n\n3,4\n", "nan nan 5 2 nan nan 3 4", ""},
      {"a\tb\n5\t2\n\t\n3\t4\n", "5 2 nan nan 3 4", ""},
      {"a\n5\n\"\"\n3\n", "5 nan 3", ""},
      {",,5\n4,2,3\n9,5,6\n", "nan nan 5 4 2 3 9 5 6", ""},
      {"a,b\n5,2\n3,4\n,\n,\n", "5 2 3 4", "at its end (2)"},
      {"on,rate\nTrue,2\nFALSE,3\ntrue,4\n", "1 2 0 3 1 4", ""},
      {"\"rate\n(Hz)\",\"b, \"\"c\"\"\r\n\"\n5,2\n3,4\n", "5 2 3 4", ""},
      {"1.240;0.5\n980;2\n", "1.24 0.5 980 2", ""},
      {"8\t2.269\n16\t2.300\n", "8 2.269 16 2.3", ""},
      {"stimulus,left,right\nlow tone,5,3\nhigh tone,2,8\n", "5 3 2 8", "'stimulus' is taken as the names"},
      {"a,b,remark\n5,3,checked\n2,8,\n", "5 3 2 8", "'remark' holds only words"},
      {"a,5,3\nb,2,8\n", "5 3 2 8", "taken as data"},
      {",10,20\na,5,3\nb,2,8\n", "5 3 2 8", ""},
      {"row_0,0,1\n0,5,3\n1,2,8\n", "5 3 2 8", "'row_0' is taken as the names"},
      {"smoker,False,True\nFalse,5,3\nTrue,2,8\n", "5 3 2 8", "'smoker' is taken as the names"},
      {"t,x,y,All\na,5,3,8\nb,2,8,10\nAll,7,11,18\n", "5 3 2 8", "line 4, 'All', is taken as a total"},
      {"speed\n0,05\n1,5\n12,25\n", "0.05 1.5 12.25", ""},
      {"speed\n2\n1,5\n12,25\n", "2 1.5 12.25", ""},
      {"3,5\n-0,25\n12,7\n", "3.5 -0.25 12.7", ""},
      {"3,5\n7,25\n12,7\n", "3 5 7 25 12 7", ""},
      {"year,month\n2020,01\n2020,02\n", "2020 1 2020 2", ""},
      {"sep=;\na;b\n5;2\n3;4\n", "5 2 3 4", ""},
      {"011\n110\n000\n", "0 1 1 1 1 0 0 0 0", ""},
      {"shot\r\n\"01\"\r\n\"11\"\r\n", "0 1 1 1", ""},
      {"0\n011\n110\n", "0 1 1 1 1 0", ""},
      {"dose\n0\n1\n10\n100\n1000\n", "0 1 10 100 1000", ""},
      {"run,x\n007,5\n003,2\n012,3\n", "7 5 3 2 12 3", ""},
      {"0,1\n0.5,0.5\n0.9,0.1\n", "0 1 0.5 0.5 0.9 0.1", "taken as data"},
      {"0,1\n0.5,2.5\n0.9,0.1\n", "0.5 2.5 0.9 0.1", "taken as a header"},
      {"1,2,3\n0.5,2.5,1.5\n", "0.5 2.5 1.5", "taken as a header"},
      {"400,410,420\n5,2,7\n", "400 410 420 5 2 7", "taken as data"},
      {"t,x\n0,1\n0.1,0.99\n", "0 1 0.1 0.99", ""},
  }));
  CAPTURE(text);
  const auto [read, notes] = spelt(text);
  CHECK(read == values);
  CHECK(notes.empty() == note.empty());
  CHECK_THAT(notes, ContainsSubstring(note));
}

TEST_CASE("the user settles a first row that could be either") {
  using Read = std::pair<std::string, std::string>;
  CHECK(spelt("0,1,2\n5,3,1\n", Header::yes) == Read("5 3 1", ""));
  CHECK(spelt("0,1,2\n5,3,1\n", Header::no) == Read("0 1 2 5 3 1", ""));
  CHECK(spelt("7,b,3\n5,3,1\n", Header::yes) == Read("5 3 1", ""));
  CHECK(spelt("a,b,c\n5,3,1\n2,2,2\n", Header::yes) == Read("5 3 1 2 2 2", ""));
}

TEST_CASE("a column that counts or times samples is left out unless it is chosen") {
  const auto [name, step, is_left_out] = GENERATE(
      table<std::string, double, bool>({{"trial", 1, true}, {"Time (s)", 0.25, true}, {"angle", 0.25, false}}));
  std::string text = name + ",rate\n";
  std::vector<double> rates;
  for (int row = 0; row < 12; ++row) text += fmt::format("{},{}\n", step * row, rates.emplace_back(row * row % 7));
  CHECK((read_table(text, {.are_samples = true}).values == rates) == is_left_out);
  CHECK(read_table(text, {.wanted = {"1-2"}, .are_samples = true}).values.size() == 24);
}

TEST_CASE("in a table of counts, a first column that may be an index is refused") {
  CHECK_THROWS_WITH(read_table("t,x\n0,5\n1,3\n2,2\n"), ContainsSubstring("column 't' may count the rows"));
}

TEST_CASE("an unnamed column that is filled only late is read") {
  std::string text;
  for (int row = 0; row < 150; ++row) text += "5,2,\n";
  CHECK(read_table(text + "5,2,7\n", {.missing = Missing::allowed}).columns.size() == 3);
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
    std::string text = one_of({"", "", "Mesures de l'été dans le bassin du nord", "# made by a script"});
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
    REQUIRE(read_table(text).values == values);
  }
}
