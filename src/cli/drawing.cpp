#include "cli/drawing.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "base/error.hpp"

namespace infodim::cli {

void make_output_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw BadInput(fmt::format("-o {}: {}; name a folder that you may write to", folder.string(), error.message()));
}

void write_text(const std::filesystem::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush())
    throw std::runtime_error(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

void draw(const scaling::Json& bundle, const std::filesystem::path& folder) {
  std::string path = (folder / "bundle.json").string();
  write_text(path, scaling::dump(bundle));

  // The package's folder replaces the working one on Python's path, where a user's json.py would shadow the library's.
  std::vector<std::string> words = {
      INFODIM_PYTHON, "-c",
      "import sys; sys.path[:1] = sys.argv[1:2]; from infodim.__main__ import main; main(sys.argv[2:])",
      INFODIM_ANALYSIS_DIR, path};
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  pid_t child = 0;
  if (const int error = posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), environ); error != 0) {
    throw std::runtime_error(fmt::format("cannot start {} to draw {}: {}", words[0], path, std::strerror(error)));
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error(fmt::format("{} could not draw {}; it needs matplotlib and Jinja2", words[0], path));
  }
}

}  // namespace infodim::cli
