// infodim estimate: a verdict on a user's own recordings.
#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "campaign/progress.hpp"
#include "cli/estimate_output.hpp"
#include "cli/parts/drawing.hpp"
#include "cli/parts/header_flag.hpp"
#include "files/npy_header.hpp"
#include "kernels/device_choice.hpp"
#include "verdict/run_trials.hpp"
#include "verdict/shared_axes.hpp"

namespace infodim::cli {
namespace {

using scaling::Json;

void add_options(po::options_description& options) {
  options.add_options()  //
      ("views", takes("KIND"),
       "of one file: past-future, halves of its channels, or diagonal or rows of its images")           //
      ("window", takes("ROWS"), "in the past, and in the future (default: 1, or 2 for frames)")         //
      ("lag", takes("ROWS"), "from the past's last row to the future's first (default: 1)")             //
      ("trial-length", takes("ROWS"), "consecutive rows that form a trial; trials are held out whole")  //
      ("independent-rows", "the rows' order means nothing: shuffle them first")                         //
      ("split", takes("blocks|random"), "how rows are held out; random leaks if they are correlated")   //
      ("drop-incomplete", "leave samples with an empty, NA, nan or inf cell out of both views")         //
      ("transpose", takes("x|y|both"), "for files whose columns are the samples")                       //
      ("images", "three axes are samples x height x width, not trials x time x channels")               //
      ("components", takes("N"), "four axes are samples x height x width x N, as for XY spins")         //
      ("method", takes("neural|chain_rule"),
       "chain_rule is for discrete data; it has no ceiling, and gives no dimension")  //
      ("set", po::value<std::vector<std::string>>()->value_name("NAME=VALUE"),
       "a setting of the critic or its training, as in --set kz=16")                        //
      ("max-rows", takes("N"), "the most rows that one trial trains on (default: 100000)")  //
      ("seed", takes("N"), "selects the weights, the batches and the shifts (default: 0)")  //
      ("device", takes("auto|cpu|cuda"), "auto uses a GPU if one is visible")               //
      ("threads", takes("N"), "trials at once on a CPU (default: all cores)")               //
      ("output,o", takes("DIR"), "also write figures, the embeddings and the JSON there")   //
      ("json", "print one JSON object");
  add_header_flag(options);
}

Values read_settings(const Arguments& arguments, bool chain_rule) {
  std::vector<Setting> settings = settings_of<Architecture, Training>();
  // The verdict's thresholds are those of InfoNCE at its best epoch.
  std::erase_if(settings, [](const Setting& setting) {
    return std::ranges::count(std::array{"objective", "clip", "steps", "stop_fraction", "trace"}, setting.name) > 0;
  });
  std::vector<std::string> names(settings.size());
  std::ranges::transform(settings, names.begin(), &Setting::name);
  Values values;
  for (const std::string& typed :
       arguments.has("set") ? arguments.get<std::vector<std::string>>("set") : std::vector<std::string>()) {
    const std::string name = typed.substr(0, typed.find('='));
    const auto setting = std::ranges::find(settings, name, &Setting::name);
    if (setting == settings.end())
      throw BadInput(fmt::format("--set {}: unknown setting '{}'; {}", typed, name, suggest(name, names)));
    values[name] = parse_value(*setting, typed.substr(std::min(name.size() + 1, typed.size())));
  }
  Values task = values;
  for (const Setting& setting : settings) {
    if (setting.fallback && applies(setting, task)) task.try_emplace(setting.name, *setting.fallback);
    if (!values.contains(setting.name) || (!chain_rule && applies(setting, task))) continue;
    throw BadInput(fmt::format("--set {}: it applies only {}; leave it out", setting.name,
                               chain_rule ? "under --method neural" : describe_conditions(setting)));
  }
  return values;
}

Prepared read_files(const Arguments& arguments, Key row_order) {
  const Pairing pairing{static_cast<Views>(choice_flag(arguments, "views", setting_of<Pairing>("views").choices)),
                        whole_flag(arguments, "window", 1, 100'000, 0), whole_flag(arguments, "lag", 1, 10'000'000, 1),
                        whole_flag(arguments, "trial-length", 1, most_recording_rows, 0)};
  if (arguments.files.size() == 1 && pairing.views == Views::automatic &&
      !std::filesystem::is_directory(arguments.files[0])) {
    throw BadInput("give a second file for Y, or cut this one with --views past-future, halves, diagonal or rows");
  }
  const RecordingSettings settings{.path = arguments.files[0],
                                   .y_path = arguments.files.size() > 1 ? arguments.files[1] : "",
                                   .transpose = static_cast<Transpose>(choice_flag(
                                       arguments, "transpose", setting_of<RecordingSettings>("transpose").choices)),
                                   .images = arguments.has("images"),
                                   .drop_incomplete = arguments.has("drop-incomplete"),
                                   .drop_constant = true,
                                   .independent_rows = arguments.has("independent-rows"),
                                   .header = header_flag(arguments),
                                   .components = whole_flag(arguments, "components", 1, 64, 0)};
  return prepare_recordings(settings, pairing, row_order, [](const std::string& name, const Reading& reading) {
    auto recording = std::make_shared<const Recording>(read_recording(name, reading));
    fmt::print(stderr, "{}: {}\n", recording->name, recording->describe());
    return recording;
  });
}

/// A row for each of the input's: that of the sample which begins there, or NaN. Returns a few, for the figure.
Json write_embeddings(const verdict::Study& study, const Weights& weights, const std::filesystem::path& folder) {
  const std::vector<int>& starts = study.all_starts;
  const int rows = study.pairs.x.recording->rows, kz = study.architecture.kz;
  std::array files = {std::ofstream(folder / "embedding_x.npy", std::ios::binary),
                      std::ofstream(folder / "embedding_y.npy", std::ios::binary)};
  for (std::ofstream& file : files) file << npy_preamble(rows, kz);
  const std::vector<float> absent(kz, NAN);
  int written = 0;
  const auto write = [&](const float* x, const float* y) {
    files[0].write(reinterpret_cast<const char*>(x), sizeof(float) * kz);
    files[1].write(reinterpret_cast<const char*>(y), sizeof(float) * kz);
    ++written;
  };
  Json shown = Json::array();
  size_t sample = 0;
  verdict::embed_on_shared_axes(study, weights, starts, [&](const RowMajor<float>& x, const RowMajor<float>& y) {
    for (int i = 0; i < x.rows(); ++i, ++sample) {
      while (written < starts[sample]) write(absent.data(), absent.data());
      write(&x(i, 0), &y(i, 0));
      if (sample % (1 + starts.size() / 2000) == 0)
        shown.push_back({starts[sample], x(i, 0), y(i, 0), x(i, std::min(kz - 1, 1))});
    }
  });
  while (written < rows) write(absent.data(), absent.data());
  if (!files[0].flush() || !files[1].flush())
    throw std::runtime_error("cannot write the embeddings in " + folder.string());
  return shown;
}

int run(const Arguments& arguments) {
  const bool chain_rule = choice_flag(arguments, "method", {"neural", "chain_rule"}) == 1;
  const verdict::Choices choices{
      chain_rule, choice_flag(arguments, "split", {"blocks", "random"}) == 1,
      whole_flag(arguments, "max-rows", 100, most_recording_rows, verdict::Choices().most_rows),
      number_flag(arguments, "seed", Setting::Type::integer, 0, 1e15, 0), read_settings(arguments, chain_rule)};
  const int threads = whole_flag(arguments, "threads", 1, 4096, available_cores());
  const DeviceChoice wanted = parse_device_choice(arguments.has("device") ? arguments.get("device") : "auto");
  const Device device{choose_device(wanted).gpu, threads};
  const verdict::Study study(read_files(arguments, choices.row_order()), choices);
  if (arguments.has("output")) make_output_folder(arguments.get("output"));

  std::vector<Estimate> estimates;
  if (!study.trials.empty()) {
    const auto cost = [&](const verdict::Trial& trial) {
      return study.train_rows(trial.kind) * (trial.kind == verdict::Kind::null ? 0.5 : 1);
    };
    double all = 0;
    for (const verdict::Trial& trial : study.trials) all += cost(trial);
    Progress progress(study.trials.size(), all);
    progress.say(fmt::format("Training {} trials on {} samples.", study.trials.size(), study.pairs.size()));
    estimates = run_trials(study, device, threads, [&](const verdict::Trial& trial) {
      progress.add(cost(trial), false);
      progress.show();
    });
  }
  const verdict::Baselines baselines = baselines_of(study);
  const verdict::Judgement found = judge(study, estimates, baselines.are_linked);
  Json answer = estimate_json(study, found, baselines);
  fmt::print("{}", arguments.has("json") ? scaling::dump(answer) : estimate_text(study, found, baselines));
  for (const std::string& note : study.notes) {
    if (arguments.has("json")) fmt::print(stderr, "{}\n", note);
  }
  if (!arguments.has("output")) return exit_done;

  const std::filesystem::path folder = arguments.get("output");
  write_text(folder / "estimate.json", scaling::dump(answer));
  if (estimates.empty()) return exit_done;
  answer["embedded"] =
      estimates[0].spectrum.empty() ? Json::array() : write_embeddings(study, estimates[0].weights, folder);
  draw({{"estimate", answer}}, folder);
  fmt::print(stderr, "The figures are in {}\n", folder.string());
  return exit_done;
}

}  // namespace

extern const Command estimate_command = {
    "estimate",
    "X [Y] [options]",
    "How much two recordings share, in how many dimensions, and whether to believe it.",
    1,
    2,
    add_options,
    run};

}  // namespace infodim::cli
