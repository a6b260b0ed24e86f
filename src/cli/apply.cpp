// infodim apply: the embedding of new rows, by an encoder that `estimate -o` saved.
#include <fmt/format.h>

#include "base/error.hpp"
#include "cli/parts/estimate_files.hpp"
#include "cli/parts/flags.hpp"
#include "cli/parts/header_flag.hpp"
#include "files/array.hpp"

namespace infodim::cli {
namespace {

void add_options(po::options_description& options) {
  options.add_options()                                                                                        //
      ("output,o", takes("FILE.npy"), "gets a row for each of the input's; NaN where no whole sample begins")  //
      ("view", takes("x|y"), "whose encoder to use (default: x)")                                              //
      ("coordinates", "give the shared coordinates instead of the embedding")                                  //
      ("transpose", "the file's columns are the samples");
  add_header_flag(options);
}

int run(const Arguments& arguments) {
  if (!arguments.has("output")) throw BadInput("name the file to write, as in -o embedding.npy");
  const std::filesystem::path saved = arguments.files[0], output = arguments.get("output"), none;
  if (std::error_code ignored; equivalent(output, ArrayName(arguments.files[1]).path, ignored))
    throw BadInput(fmt::format("-o {}: that is the input; name another file", output.string()));
  const verdict::Encoder encoder = verdict::load_encoder(is_directory(saved) ? saved / "encoders.h5" : saved,
                                                         choice_flag(arguments, "view", {"x", "y"}) == 0 ? "x" : "y");
  Reading reading = encoder.reading;
  reading.transposed = arguments.has("transpose");
  reading.header = header_flag(arguments);
  const Pairs pairs = encoder.samples_of(read_recording(arguments.files[1], reading));
  for (const std::string& note : pairs.x.recording->notes) fmt::print(stderr, "{}\n", note);
  const bool coordinates = arguments.has("coordinates");
  write_embedding(encoder, pairs.x.recording, pairs.starts, coordinates ? none : output, coordinates ? output : none);
  fmt::print(stderr, "{}: {} of {} rows are embedded.\n", output.string(), pairs.size(), pairs.x.recording->rows);
  return exit_done;
}

}  // namespace

extern const Command apply_command = {"apply",
                                      "DIR FILE -o OUT.npy [options]",
                                      "Embed new rows with an encoder that `estimate -o DIR` saved.",
                                      2,
                                      2,
                                      add_options,
                                      run};

}  // namespace infodim::cli
