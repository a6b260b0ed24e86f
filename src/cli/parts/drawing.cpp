#include "cli/parts/drawing.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/install.hpp"
#include "base/process.hpp"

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
  // An install has its own copy of the package, and may have its own Python.
  const std::filesystem::path python = install_prefix() / "bin/python", site = install_prefix() / INFODIM_SITE_DIR;
  // The package's folder replaces the working one on Python's path, where a user's json.py would shadow the library's.
  std::vector<std::string> words = {
      exists(python) ? python.string() : INFODIM_PYTHON,
      "-c",
      "import sys; sys.path[:1] = sys.argv[1:2]; from infodim.__main__ import draw; draw(*sys.argv[2:])",
      exists(site / "infodim") ? site.string() : INFODIM_ANALYSIS_DIR,
      bundle,
      output.stage()};
  words.insert(words.end(), styles.begin(), styles.end());
  const int status = run_program(words).status;
  if (status == unknown_style) throw BadInput("nothing is written; give another --style");
  if (status != 0) {
    throw std::runtime_error(
        fmt::format("{} could not draw the figures, so no file was changed; it needs room to write, and matplotlib, "
                    "Jinja2, pandas and h5py",
                    words[0]));
  }
}

}  // namespace infodim::cli
