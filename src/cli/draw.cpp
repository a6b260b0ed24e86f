// infodim draw: another command's figures again, from its bundle.
#include "base/error.hpp"
#include "cli/parts/drawing.hpp"

namespace infodim::cli {
namespace {

int draw_main(const Arguments& arguments) {
  const std::filesystem::path given = arguments.files[0], bundle = is_directory(given) ? given / "bundle.json" : given;
  if (!is_regular_file(bundle))
    throw BadInput(bundle.string() + " is missing; name the folder that a command's -o wrote");
  const std::string writer = writer_of(bundle);
  // The figures stay that command's, so that it may replace them later.
  Output output(writer.empty() ? "draw" : writer, bundle.parent_path(), {}, {bundle}, Output::Scope::new_files);
  draw_saved(bundle, output, style_flag(arguments));
  output.commit();
  return exit_done;
}

}  // namespace

extern const Command draw_command = {
    "draw",   "DIR [--style STYLE]", "Draw a folder's figures again, from its bundle.json.", 1, 1, add_style_flag,
    draw_main};

}  // namespace infodim::cli
