// `source: file`: samples from anyone's simulation or recording.
#include <fmt/args.h>
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <cmath>
#include <filesystem>
#include <mutex>

#include "base/error.hpp"
#include "base/random.hpp"
#include "data/recordings/copies.hpp"
#include "data/recordings/levels.hpp"
#include "data/recordings/timeline.hpp"
#include "data/source.hpp"
#include "data/standardise.hpp"
#include "lattice/ising/settings.hpp"

namespace infodim {
namespace {

struct Files {
  std::string path, y_path, content;
  int N = 0;
  bool independent_rows = false;

  static const Declarations<Files>& declared() {
    static const auto declared =
        Declarations<Files>("data")
            .text("path", &Files::path,
                  "A file, or a folder of frames, from the current folder. It may hold `{L}`, `{T}`, `{T:.2f}` and "
                  "`{seed}`.")
            .required()
            .keeps_shape()
            .text("y_path", &Files::y_path, "A second one, if that holds Y.")
            .optional()
            .keeps_shape()
            .number("N", &Files::N, 4, 1e8, "Use only the first so many samples.")
            .optional()
            .flag("independent_rows", &Files::independent_rows,
                  "Their order means nothing, so shuffle them and leave no gaps.")
            .text("content", &Files::content,
                  "A hash of the values, which the program fills in. A changed file makes new tasks.")
            .optional()
            .keeps_shape();
    return declared;
  }
};

/// A whole T may be spelt 2 or, as Python does, 2.0.
std::string fill_in(const std::string& setting, const Values& task) {
  std::string path;
  for (const bool with_point : {true, false}) {
    fmt::dynamic_format_arg_store<fmt::format_context> values;
    for (const char* name : {"L", "T", "seed"}) {
      if (task.contains(name)) values.push_back(fmt::arg(name, number(task, name)));
    }
    std::string pattern = text(task, setting);
    if (with_point && task.contains("T") && std::fmod(number(task, "T"), 1) == 0)
      boost::replace_all(pattern, "{T}", "{T}.0");
    try {
      path = fmt::vformat(pattern, values);
    } catch (const fmt::format_error& error) {
      throw BadSetting(
          setting,
          fmt::format(
              "cannot fill in '{}' ({}); it may hold {{seed}}, and {{L}}, {{T}} or {{T:.2f}} if those are given",
              text(task, setting), error.what()));
    }
    if (std::filesystem::exists(path) || std::filesystem::exists(path.substr(0, path.rfind(':')))) break;
  }
  return path;
}

struct Loaded {
  Pairs pairs;
  Timeline timeline;
  std::optional<Levels> x_levels, y_levels;  ///< Both, if the views are taken as bits.
  Shape shape;
  std::string content, caution;
};

std::string hash_of(const Recording& recording) {
  boost::uuids::uuid hash = boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(recording.describe());
  hash = boost::uuids::name_generator_sha1(hash)(recording.values.data(), sizeof(float) * recording.values.size());
  return to_string(boost::uuids::name_generator_sha1(hash)(recording.greys.data(), recording.greys.size()))
      .substr(0, 13);
}

Loaded load(const Values& task) try {
  const Files files = Files::declared().read(task);
  const Pairing pairing = Pairing::declared().read(task);
  const Reading reading{
      .images = files.y_path.empty() && pairing.views != Views::past_future && pairing.views != Views::halves,
      .incomplete_remedy = "Fill it, or remove the sample."};
  const auto read = [&](const char* setting) {
    return std::make_shared<const Recording>(read_recording(fill_in(setting, task), reading));
  };
  const auto x = read("path"), y = files.y_path.empty() ? nullptr : read("y_path");
  Pairs pairs = make_pairs(x, y, pairing);
  if (files.N > pairs.size())
    throw BadInput(fmt::format("{} gives {} samples, fewer than N = {}; lower N", x->name, pairs.size(), files.N));
  if (files.N > 0) {
    pairs.starts.resize(files.N);
    pairs.trials.resize(std::min<size_t>(files.N, pairs.trials.size()));
  }
  const int copies = drop_copies(pairs);
  if (files.independent_rows) shuffle_units(pairs, {});
  Loaded loaded{pairs, Timeline(pairs, files.independent_rows)};
  loaded.content = hash_of(*x) + (y ? "-" + hash_of(*y) : "");

  // Coding other discrete values as bits would take their order away from a critic.
  const size_t most = pairs.are_halves || text(task, "method") != "chain_rule" ? 2 : most_levels;
  if (x->greys.empty()) loaded.y_levels = levels_of(pairs.y.view(pairs.starts), most);
  if (loaded.y_levels && !pairs.are_halves) loaded.x_levels = levels_of(pairs.x.view(pairs.starts), most);
  const int rows = loaded.timeline.fewest_kept();
  loaded.shape = loaded.x_levels ? Shape{rows, coded_width(*loaded.x_levels), coded_width(*loaded.y_levels), true}
                                 : Shape{rows, pairs.x.width(), pairs.y.width()};
  loaded.shape.stored_bytes =
      4.25 * x->values.size() + x->greys.size() + (y ? 4.25 * y->values.size() + y->greys.size() : 0);
  if (copies > 0)
    loaded.caution = fmt::format("{}: {} samples are copies of others, and are left out", x->name, copies);
  if (loaded.timeline.memory() > loaded.timeline.gap() + 1) {
    loaded.caution = x->name +
                     ": its rows stay correlated for longer than the gaps around the held-out ones, which may then "
                     "show information that is not there; check it with infodim estimate";
  }
  return loaded;
} catch (const BadInput& error) {
  throw BadSetting("path", error.what());
}

/// Planning asks about each file many times, so what is small is remembered.
struct Summary {
  Shape shape;
  std::string content, caution;
};

Summary summary_of(const Values& task) {
  static std::mutex mutex;
  static std::map<Values, Summary> known;
  Values key = {{"codes_levels", text(task, "method") == "chain_rule" ? 1.0 : 0.0}};
  for (const Setting& setting : settings_of<Files, Pairing>()) {
    if (const auto found = task.find(setting.name); found != task.end() && setting.name != "content") {
      key[setting.name] = setting.type == Setting::Type::text ? fill_in(setting.name, task) : found->second;
    }
  }
  const std::scoped_lock lock(mutex);
  if (!known.contains(key)) {
    const Loaded loaded = load(task);
    known[key] = {loaded.shape, loaded.content, loaded.caution};
  }
  return known[key];
}

std::string caution(const Values& task) {
  std::string own = summary_of(task).caution;
  if (!own.empty() || number(task, "seed") == 0 || text(task, "path").find("{seed") != std::string::npos) return own;
  return "all seeds read the same samples, so their spread leaves out the sampling error; to include it, put {seed} in "
         "the path";
}

Dataset draw(const Values& task, int held_out, const Device& /*device*/) {
  const Loaded loaded = load(task);
  if (loaded.content != text(task, "content"))
    throw BadInput(fill_in("path", task) + " changed during the run; run the experiment again");
  const Key origin = origin_of({{"source", "file"}, {"content", loaded.content}, {"seed", number(task, "seed")}});
  Random random(stream(origin, Purpose::row_order));
  const Pairs& pairs = loaded.pairs;
  std::vector<int> starts = loaded.timeline.exactly(held_out, random.uniform());
  for (int& sample : starts) sample = pairs.starts[sample];
  if (held_out > 0) {  // An evaluation's block would otherwise hold neighbours, which are alike.
    random.shuffle(std::span(starts).first(starts.size() - held_out));
    random.shuffle(std::span(starts).last(held_out));
  }
  const auto [x, y] = pairs.sides(stream(origin, Purpose::map));
  Dataset data{x.view(starts), y.view(starts), loaded.shape.rows - held_out, origin, {}, geometry_of(x, y)};
  if (loaded.shape.binary) {
    data.x = coded(data.x, *loaded.x_levels);
    data.y = coded(data.y, *loaded.y_levels);
  }
  standardise(data);
  return data;
}

}  // namespace

Source file_source() {
  std::vector<Setting> settings = settings_of<Files, Pairing>();
  for (const char* name : {"L", "T"}) {
    Setting& label = settings.emplace_back(setting_of<ising::Settings>(name));
    label.optional = true;
    label.low = label.type == Setting::Type::integer ? 1 : -1e9;
    label.high = 1e9;
    label.help = "A label, for the path and the collapse.";
  }
  return {.name = "file",
          .help =
              "Samples from files, in any format that `infodim estimate` reads. Held-out rows are blocks with gaps "
              "around them.",
          .revision = 1,
          .settings = settings,
          .shape = [](const Values& task) { return summary_of(task).shape; },
          .seconds = [](const Values& task) { return 2e-8 * summary_of(task).shape.stored_bytes; },
          .draw = draw,
          .criticality =
              [](const Values&) {
                return Criticality{"L", "T"};
              },
          .caution = caution,
          .fingerprint = [](const Values& task) { return summary_of(task).content; }};
}

}  // namespace infodim
