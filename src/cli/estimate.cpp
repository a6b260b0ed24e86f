// infodim estimate: a verdict on a user's own recordings.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "campaign/progress.hpp"
#include "cli/command.hpp"
#include "cli/parts/drawing.hpp"
#include "cli/parts/estimate_files.hpp"
#include "cli/parts/estimate_output.hpp"
#include "cli/parts/question.hpp"
#include "kernels/device_choice.hpp"

namespace infodim::cli {
namespace {

using scaling::Json;

void add_estimate_options(po::options_description& options) {
  add_question_flags(options);
  options.add_options()                                                                                    //
      ("device", takes("auto|cpu|cuda"), "auto uses a GPU if one is visible")                              //
      ("threads", takes("N"), "critics at once on a CPU (default: all cores)")                             //
      ("output,o", takes("DIR"), "also write figures, the encoders, the embeddings and the JSON there")    //
      ("colour", takes("FILE"), "a label or a variable, for each row or trial, that colours the figures")  //
      ("no-figures", "with -o, write the data alone")                                                      //
      ("json", "print one JSON object");
}

/// Reads each file once, and echoes its shape.
ReadRecording echoing_reader() {
  return [known = std::map<std::pair<std::string, Reading>, std::shared_ptr<const Recording>>()](
             const std::string& name, const Reading& reading) mutable {
    auto& recording = known[{name, reading}];
    if (recording) return recording;
    recording = std::make_shared<const Recording>(read_recording(name, reading));
    fmt::print(stderr, "{}: {}\n", recording->name, recording->describe());
    return recording;
  };
}

verdict::Trainer trainer_of(const Arguments& arguments, std::optional<Progress>& progress) {
  const int threads = whole_flag(arguments, "threads", 1, 4096, available_cores());
  const DeviceChoice wanted = parse_device_choice(arguments.has("device") ? arguments.get("device") : "auto");
  return {{choose_device(wanted).gpu, threads},
          threads,
          [&](size_t trials, double cost) {
            progress.emplace(trials, cost).say(fmt::format("Training {} critics.", trials));
          },
          [&](double cost) {
            if (!progress) return;
            progress->add(cost, false);
            progress->show();
          }};
}

/// With a row for each of X's. It is checked before the training, so that a slip costs no time.
std::shared_ptr<const Recording> read_colour(const std::string& name, const verdict::Question& question,
                                             const ReadRecording& read) {
  const auto x = prepare_recordings(question.recordings, question.pairing, {}, read).pairs.x.recording;
  const Reading reading{.bin = question.recordings.bin,
                        .ignore_trials = question.recordings.ignore_trials,
                        .time_from = question.recordings.time_from,
                        .time_to = question.recordings.time_to,
                        .categories = Reading::Categories::if_few};
  auto colour = by_row(read(name, reading), *x, question.pairing.trial_length);
  if (colour->rows == x->rows && (colour->width == 1 || colour->are_categories) && colour->greys.empty()) return colour;
  throw BadInput(
      fmt::format("--colour {}: it has {}; give one column, with a value for each of X's {} rows or for each trial",
                  name, colour->describe(), x->rows));
}

Json summary_of(const Json& whole) {
  Json part;
  for (const char* key : {"verdict", "mi_test_bits", "mi_error_bits", "p_value", "lag", "best_lag", "notes"})
    part[key] = whole[key];
  return part;
}

int estimate_main(const Arguments& arguments) {
  const verdict::Question question = question_of(arguments);
  std::optional<Progress> progress;
  const verdict::Trainer trainer = trainer_of(arguments, progress);
  const ReadRecording read = echoing_reader();
  if (arguments.has("colour") && !arguments.has("output")) throw BadInput("--colour is for the figures; add -o DIR");
  const auto colour = arguments.has("colour") ? read_colour(arguments.get("colour"), question, read) : nullptr;
  std::optional<Output> output;
  if (arguments.has("output"))
    output.emplace("estimate", arguments.get("output"), estimate_file_names(!arguments.has("no-figures")),
                   inputs_of(arguments));

  const verdict::Answer found = answer(question, read, trainer);
  Json json = estimate_json(found);
  std::string text = estimate_text(found);
  if (question.pairing.transfer) {
    const verdict::Answer back = answer(reversed(question), read, trainer);
    json["transfer"] = {{"x_to_y", summary_of(json)}, {"y_to_x", summary_of(estimate_json(back))}};
    text = fmt::format("TRANSFER FROM X TO Y\n{}\nTRANSFER FROM Y TO X\n{}", text, estimate_text(back));
  }
  progress.reset();
  fmt::print("{}", arguments.has("json") ? scaling::dump(json) : text);
  for (const std::string& note : found.study.notes) {
    if (arguments.has("json")) fmt::print(stderr, "{}\n", note);
  }
  if (!output) return exit_done;

  output->write("estimate.json", scaling::dump(json));
  json["encoded"] = write_encodings(found, colour.get(), *output);
  const bool has_figures = !found.estimates.empty() && !arguments.has("no-figures");
  if (has_figures) {
    json["dimension_text"] = dimension_sentence(found);
    draw({{"estimate", json}}, *output);
  }
  output->commit();
  if (has_figures) fmt::print(stderr, "The figures are in {}\n", arguments.get("output"));
  return exit_done;
}

}  // namespace

extern const Command estimate_command = {
    "estimate",
    "X [Y] [options]",
    "How much two recordings share, in how many dimensions, and whether to believe it.",
    1,
    2,
    add_estimate_options,
    estimate_main};

}  // namespace infodim::cli
