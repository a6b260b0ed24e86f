#include "files/labels.hpp"

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "base/random.hpp"

using namespace infodim;
using Catch::Matchers::ContainsSubstring;
using Texts = std::vector<std::string>;

namespace {

Texts labels_of(const std::string& text, size_t count = 2, const Texts& wanted = {}) {
  Texts labels;
  visit_labels(text, wanted, count, Header::automatic, [&](const std::string& label) { labels.push_back(label); });
  return labels;
}

}  // namespace

TEST_CASE("labels read the same however they were saved") {
  const std::string text =
      GENERATE("a,1\nb,2\na,2\n", "t;c\r\na;1,0\r\n;\r\nb;2\r\na;2.0", ",0,1\n0,a,1\n1,b,2\n2,a,2\n",
               "#t c\na 1 # odd\n# b 1\nb\t 2\na 2\n", "Run 7,\nt,c\n\"a\",1\nb,2\na,2\n", "t,c,\na,1,\nb,2,\na,2,\n");
  CAPTURE(text);
  CHECK(labels_of(text) == Texts{"a", "1", "b", "2", "a", "2"});
}

TEST_CASE("labels keep the marks that would separate cells or start a comment elsewhere") {
  CHECK(labels_of("a,cell #1\nb,cell #2\na,cell #2\n") == Texts{"a", "cell #1", "b", "cell #2", "a", "cell #2"});
  CHECK(labels_of("a,x\nb,\"y;z\"\na,x\n") == Texts{"a", "x", "b", "y;z", "a", "x"});
  CHECK(labels_of("up\nleft, fast\nup\n", 1) == Texts{"up", "left, fast", "up"});
  CHECK(labels_of("0,1\na,x\nb,y\n") == Texts{"a", "x", "b", "y"});
  CHECK(labels_of("n,t,c\n1,a,x\n2,b,y\n", 2, {"c", "2"}) == Texts{"x", "a", "y", "b"});
}

TEST_CASE("a first row of labels that could be either is named, and can be settled") {
  const auto read = [](const std::string& text, Header header) {
    size_t labels = 0;
    const std::string doubt = visit_labels(text, {}, 2, header, [&](const std::string&) { ++labels; });
    return std::pair(labels / 2, doubt.find("--header") != std::string::npos);
  };
  const std::string bits = "0,1\n1,1\n0,0\n", words = "cat,dog\nhen,cow\nbee,fox\n";
  CHECK(read(bits, Header::automatic) == std::pair(3UL, true));
  CHECK(read(bits, Header::yes) == std::pair(2UL, false));
  CHECK(read(words, Header::automatic) == std::pair(2UL, true));
  CHECK(read(words, Header::no) == std::pair(3UL, false));
  CHECK(read("t,c\n1,2\n2,1\n", Header::automatic) == std::pair(2UL, false));
}

TEST_CASE("ordinary labels are kept") {
  CHECK(labels_of("K,True\nNa,\"two\nlines\"\nK,missing\n") == Texts{"K", "True", "Na", "two\nlines", "K", "missing"});
}

TEST_CASE("quotes make a label of what looks missing, or like another number") {
  CHECK(labels_of("\"EU\"\n\"NA\"\n\"EU\"\n", 1) == Texts{"EU", "NA", "EU"});
  CHECK(labels_of("\"1.1\"\n\"1.10\"\n\"1.1\"\n", 1) == Texts{"1.1", "1.10", "1.1"});
}

TEST_CASE("one column is found below a title") {
  const std::string title = GENERATE("sep=,\n", "Session 3\n", "Session 3,\n", "Trials,Values\n");
  CHECK(labels_of(title + "trial,choice\n1,up\n2,down\n3,up\n", 1, {"choice"}) == Texts{"up", "down", "up"});
}

TEST_CASE("labels that could be misread are refused, with their place") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"red,a\n#00ff00,b\nred,b\n", "line 2 begins with '#00ff00'"},
      {"#ff0000,a\n#00ff00,b\n", "quote any"},
      {"a,x\nb,\na,y\n", "line 2, column 2 has no label"},
      {",x\nb,y\na,x\n", "line 1, column 1 has no label"},
      {"a,x\nNA,y\na,y\n", "line 2, column 1 has no label"},
      {"a,x\n#VALUE!,y\na,y\n", "line 2, column 1 has no label"},
      {"t,c\nHz,key\n1,a\n2,a\n1,a\n", "may be a second header"},
      {"a,1.1\nb,1.10\na,1.1\n", "line 2: '1.1' and '1.10' may be two labels"},
      {"a,x\nb,y,z\na,y\na,x\n", "line 2 has 3 cells"},
      {"a,x,1\nb,y,2\n", "3 columns of labels, not 2"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(labels_of(text), ContainsSubstring(message));
}

TEST_CASE("labels are read back whatever their separator, quotes, title, header, index, line ends and empty rows") {
  Random random({8, 3});
  const auto one_of = [&](const Texts& texts) { return texts[random.below(texts.size())]; };
  const Texts words = {"a", "é", "none", "7", "007", "-3", "two words", "x;y", "x|y", "x, y", "cell #2", "5\" tall"};
  for (int round = 0; round < 2000; ++round) {
    const std::string separator = one_of({",", ";", "\t", " ", "|"}), end = one_of({"\n", "\r\n", "\r"});
    const bool has_header = random.below(2) == 0, has_index = has_header && separator != " " && random.below(2) == 0;
    const bool quotes_all = random.below(3) == 0;
    const auto spelt = [&](const std::string& label) {
      if (!quotes_all && label.find_first_of(separator + "\"") == std::string::npos) return label;
      std::string quoted = "\"";
      for (const char letter : label) quoted.append(letter == '"' ? 2 : 1, letter);
      return quoted + "\"";
    };
    std::string text = one_of({"", "", "Mesures de l'été" + end, "# made by a script" + end});
    const auto add_row = [&](const std::string& index, const std::string& first, const std::string& second) {
      text +=
          fmt::format("{}{}{}{}{}", has_index ? index + separator : "", spelt(first), separator, spelt(second), end);
    };
    if (has_header) add_row("", "stimulus", "réponse");
    Texts labels;
    for (uint32_t row = 0, rows = 20 + random.below(20); row < rows; ++row) {
      // The last row repeats the first, which would otherwise pass for a header now and then.
      for (const int side : {0, 1}) labels.push_back(row + 1 == rows ? std::string(labels[side]) : one_of(words));
      add_row(std::to_string(row), labels[2 * row], labels[2 * row + 1]);
      text += one_of({"", "", "", end, separator + end});
    }
    CAPTURE(text);
    REQUIRE(labels_of(text) == labels);
  }
}
