#include "cli/parts/drawing.hpp"

#include "base/error.hpp"
#include "files/python.hpp"

namespace infodim::cli {

constexpr int unknown_style = 3;  // As in analysis/infodim/__main__.py.

Output::Names with_figures(Output::Names files, const Output::Names& figures) {
  files.emplace_back("bundle.json");
  for (const std::string& figure : figures) files.insert(files.end(), {figure + ".png", figure + ".pdf"});
  return files;
}

void add_style_flag(po::options_description& options) {
  options.add_options()("style", po::value<std::vector<std::string>>()->value_name("STYLE"),
                        "one-column, for a journal, or a Matplotlib style's name or file; later ones win");
}

std::vector<std::string> style_flag(const Arguments& arguments) {
  if (!arguments.has("style")) return {};
  return arguments.get<std::vector<std::string>>("style");
}

void draw(const scaling::Json& bundle, Output& output, const std::vector<std::string>& styles) {
  output.write("bundle.json", scaling::dump(bundle));
  draw_saved(output.stage() / "bundle.json", output, styles);
}

void draw_saved(const std::filesystem::path& bundle, Output& output, const std::vector<std::string>& styles) {
  std::vector<std::string> words = {bundle, output.stage()};
  words.insert(words.end(), styles.begin(), styles.end());
  const int status = run_python("infodim.__main__:draw", words).status;
  if (status == unknown_style) throw BadInput("nothing is written; give another --style");
  if (status != 0)
    throw std::runtime_error("Python could not draw the figures, so no file was changed; it needs room to write");
}

}  // namespace infodim::cli
