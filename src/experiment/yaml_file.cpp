#include "experiment/yaml_file.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>

#include <cstring>
#include <fstream>
#include <map>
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

/// At a stray comma between documents, yaml-cpp 0.8 yields empty documents until memory runs out.
class StallDetector : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(position_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "stray punctuation");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

 private:
  int position_ = -1;
};

YamlFile parse(YamlFile file) {
  try {
    std::istringstream stream(file.text);
    StallDetector detector;
    for (YAML::Parser parser(stream); parser.HandleNextDocument(detector);) {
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
  // yaml-cpp reads UTF-16 too. This copy is only for showing, so it just drops what is not UTF-8.
  file.text = valid_utf8(file.text);
  return file;
}

}  // namespace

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
