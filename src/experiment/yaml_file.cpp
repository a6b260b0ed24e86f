#include "experiment/yaml_file.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "base/value.hpp"

namespace infodim {
namespace {

constexpr size_t most_bytes = 4'000'000;
constexpr int most_entries = 1'000'000, deepest_nesting = 16;

/// Walks the whole tree, through aliases, so that no later walk can be endless.
void check_tree(const YamlFile& file, const YAML::Node& node, int depth, int& entries) {
  if (depth > deepest_nesting) {
    throw file.error(node,
                     fmt::format("the nesting passes the limit of {} levels; flatten the lists, and check that no "
                                 "alias contains itself",
                                 deepest_nesting));
  }
  if (++entries > most_entries) {
    throw file.error(node, fmt::format("with its aliases expanded, the file passes the limit of {} entries; use ranges "
                                       "instead",
                                       most_entries));
  }
  if (node.IsSequence()) {
    for (const YAML::Node& item : node) check_tree(file, item, depth + 1, entries);
  }
  if (!node.IsMap()) return;
  std::map<std::string, int> lines;
  for (const auto& pair : node) {
    if (!pair.first.IsScalar()) throw file.error(pair.first, "a key must be a plain word");
    const auto [first, is_new] = lines.emplace(pair.first.Scalar(), pair.first.Mark().line + 1);
    if (!is_new) {
      throw file.error(pair.first,
                       fmt::format("'{:.80}' is given twice, on lines {} and {}; keep one, and list several "
                                   "values as [a, b]",
                                   first->first, first->second, pair.first.Mark().line + 1));
    }
    check_tree(file, pair.second, depth + 1, entries);
  }
}

/// yaml-cpp 0.8 leaves `<<` as a plain key. A map's own keys win, and then those of the earlier source.
void expand_merges(YamlFile& file, YAML::Node node) {
  for (const auto& item : node) expand_merges(file, node.IsMap() ? item.second : static_cast<const YAML::Node&>(item));
  if (!node.IsMap() || !std::as_const(node)["<<"]) return;
  const YAML::Node given = std::as_const(node)["<<"];
  std::vector<YAML::Node> sources;
  if (!given.IsSequence()) sources.push_back(given);
  for (size_t i = 0; given.IsSequence() && i < given.size(); ++i) sources.push_back(given[i]);
  node.remove("<<");
  std::set<std::string> keys;
  for (const auto& pair : node) keys.insert(pair.first.Scalar());
  for (const YAML::Node& source : sources) {
    if (!source.IsMap())
      throw file.error(source, "'<<' merges keys and their values; give it an alias of some, as in '<<: *base'");
    file.merged.push_back(source);
    for (const auto& pair : source) {
      if (keys.insert(pair.first.Scalar()).second) node.force_insert(pair.first, pair.second);
    }
  }
}

/// A quoted text may go on only in lines that are indented under its key.
bool is_closed(std::string_view text, size_t open) {
  const auto indent_at = [&](size_t start) { return text.find_first_not_of(' ', start) - start; };
  // Only a text that leaves its line needs this, and a long line may hold many that do not.
  const auto least_indent = [&] {
    const size_t line = text.rfind('\n', open) + 1;
    return indent_at(line) + (line + indent_at(line) == open ? 0 : 1);
  };
  std::optional<size_t> least;
  const char quote = text[open];
  for (size_t i = open + 1; i + 1 < text.size(); ++i) {
    if (quote == '"' ? text[i] == '\\' && text[i + 1] != '\n' : text.substr(i).starts_with("''")) {
      ++i;
    } else if (text[i] == quote) {
      return true;
    } else if (text[i] == '\n') {
      if (!least) least = least_indent();
      const size_t indent = indent_at(i + 1);
      if (indent < *least && !std::isspace(static_cast<unsigned char>(text[i + 1 + indent]))) return false;
    }
  }
  return false;
}

/// Stops at two slips that yaml-cpp 0.8 lets pass. At a stray comma between documents it yields empty ones until memory
/// runs out, and after a quote that is not closed it takes the rest of the file for the text.
class SlipDetector : public YAML::EventHandler {
 public:
  /// The text is the one that is parsed, and ends in a line feed; or it is empty, to let quotes be.
  explicit SlipDetector(std::string_view text) : text_(text) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(position_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "stray punctuation");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t, const std::string&) override {
    if (tag != "!") return;
    const size_t open = text_.find_first_of("\"'|>", mark.pos);
    if (open == std::string_view::npos || text_[open] == '|' || text_[open] == '>') return;
    if (!is_closed(text_, open)) throw YAML::ParserException(mark, "a quote is not closed");
  }
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

 private:
  std::string_view text_;
  int position_ = -1;
};

YamlFile parse(YamlFile file) {
  try {
    // Marks count the bytes of UTF-8, after any byte-order mark.
    std::string plain = valid_utf8(file.text) + "\n";
    if (plain.starts_with("\xEF\xBB\xBF")) plain.erase(0, 3);
    for (const std::string* text : {&plain, &file.text}) {
      std::istringstream stream(*text);
      SlipDetector detector(text == &plain ? plain : std::string_view());
      for (YAML::Parser parser(stream); parser.HandleNextDocument(detector);) {
      }
    }
    file.documents = YAML::LoadAll(file.text);
  } catch (const YAML::Exception& error) {
    std::istringstream lines(file.text);
    std::string line;
    for (int i = 0; i <= error.mark.line; ++i) std::getline(lines, line);
    // The escaped line shows what an editor hides: tabs, non-breaking spaces and carriage returns.
    throw BadInput(fmt::format(
        "{}{}: this is not valid YAML ({}), at {:?}; indent with plain spaces, put one after each "
        "colon, close every bracket and quote, and end lines with a line feed",
        file.name, file.has_lines ? fmt::format(":{}", error.mark.line + 1) : "", error.msg, line.substr(0, 100)));
  }
  int entries = 0;
  for (const YAML::Node& document : file.documents) check_tree(file, document, 0, entries);
  for (const YAML::Node& document : file.documents) expand_merges(file, document);
  // yaml-cpp reads UTF-16 too. This copy is only for showing, so it just drops what is not UTF-8.
  file.text = valid_utf8(file.text);
  return file;
}

}  // namespace

bool YamlFile::is_merged(const YAML::Node& node) const {
  return std::ranges::any_of(merged, [&](const YAML::Node& source) { return source.is(node); });
}

std::string YamlFile::place(const YAML::Node& node) const {
  return has_lines ? fmt::format("{}:{}", name, std::max(node.Mark().line, 0) + 1) : name;
}

BadInput YamlFile::error(const YAML::Node& node, const std::string& message) const {
  return BadInput{place(node) + ": " + message};
}

YamlFile read_yaml(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  std::string text(most_bytes + 1, '\0');
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  if (!stream.is_open() || stream.bad()) {
    throw BadInput(fmt::format("{}: cannot read it ({}); check the path", path.string(), std::strerror(errno)));
  }
  if (text.size() > most_bytes) {
    throw BadInput(fmt::format("{}: the file passes the limit of {} bytes for YAML; is it the right one?",
                               path.string(), most_bytes));
  }
  return parse({path.string(), text});
}

YamlFile parse_yaml_argument(const std::string& name, const std::string& text) {
  return parse({.name = name, .text = text, .has_lines = false});
}

}  // namespace infodim
