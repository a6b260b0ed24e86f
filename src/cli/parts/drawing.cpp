#include "cli/parts/drawing.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/error.hpp"
#include "base/install.hpp"
#include "base/process.hpp"

namespace infodim::cli {

constexpr int unknown_style = 3;  // As in analysis/infodim/__main__.py.

void make_output_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw BadInput(fmt::format("-o {}: {}; name a folder that you may write to", folder.string(), error.message()));
}

void write_text(const std::filesystem::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if ((file << text).flush()) return;
  const std::string message = fmt::format("cannot write {}: {}", path.string(), std::strerror(errno));
  if (file.is_open() && is_regular_file(path)) std::filesystem::remove(path);  // A part must not pass for the whole.
  throw std::runtime_error(message);
}

void add_style_flag(po::options_description& options) {
  options.add_options()("style", po::value<std::vector<std::string>>()->value_name("STYLE"),
                        "one-column, for a journal, or a Matplotlib style's name or file; later ones win");
}

std::vector<std::string> style_flag(const Arguments& arguments) {
  if (!arguments.has("style")) return {};
  return arguments.get<std::vector<std::string>>("style");
}

void draw(const scaling::Json& bundle, const std::filesystem::path& folder, const std::vector<std::string>& styles) {
  const std::string path = (folder / "bundle.json").string();
  write_text(path, scaling::dump(bundle));

  // An install has its own copy of the package, and may have its own Python.
  const std::filesystem::path python = install_prefix() / "bin/python", site = install_prefix() / INFODIM_SITE_DIR;
  // The package's folder replaces the working one on Python's path, where a user's json.py would shadow the library's.
  std::vector<std::string> words = {
      exists(python) ? python.string() : INFODIM_PYTHON, "-c",
      "import sys; sys.path[:1] = sys.argv[1:2]; from infodim.__main__ import main; main(sys.argv[2:])",
      exists(site / "infodim") ? site.string() : INFODIM_ANALYSIS_DIR, path};
  for (const std::string& style : styles) words.push_back("--style=" + style);
  const int status = run_program(words).status;
  if (status == unknown_style) throw BadInput("no figure is drawn; give another --style");
  if (status != 0) {
    throw std::runtime_error(fmt::format(
        "{} could not draw {}; it needs room to write, and matplotlib, Jinja2, pandas and h5py", words[0], path));
  }
}

}  // namespace infodim::cli
