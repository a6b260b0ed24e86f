#include "cli/parts/question.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <set>

#include "base/error.hpp"
#include "cli/parts/header_flag.hpp"
#include "verdict/open_settings.hpp"

namespace infodim::cli {
namespace {

constexpr int most_lags = 201, longest_lag = 10'000'000;

Values read_settings(const Arguments& arguments, bool chain_rule) {
  const std::vector<Setting> settings = verdict::open_settings();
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

std::vector<int> read_lags(const Arguments& arguments) {
  if (arguments.has("lag") && arguments.has("lags")) throw BadInput("give --lag or --lags, not both");
  if (arguments.has("lag")) return {whole_flag(arguments, "lag", -longest_lag, longest_lag, 0)};
  if (!arguments.has("lags")) return {};
  std::vector<std::string> words;
  const bool is_list = arguments.get("lags").find(':') == std::string::npos;
  boost::split(words, arguments.get("lags"), boost::is_any_of(is_list ? "," : ":"));
  const Setting flag{.name = "--lags", .type = Setting::Type::integer, .low = -longest_lag, .high = longest_lag};
  const auto part = [&](size_t i) { return static_cast<int>(std::get<double>(parse_value(flag, words[i]))); };
  std::set<int> listed;
  for (size_t i = 0; is_list && i < words.size(); ++i) listed.insert(part(i));
  if (listed.size() > 1 && listed.size() <= most_lags) return {listed.begin(), listed.end()};
  const int step = is_list ? 0 : words.size() == 3 ? part(2) : words.size() == 2 ? 1 : 0;
  if (step < 1 || part(1) - part(0) < step || (part(1) - part(0)) / step >= most_lags) {
    throw BadInput(
        fmt::format("--lags={}: give A,B,C or FIRST:LAST or FIRST:LAST:STEP, as in --lags=-5:5, for 2 to {} lags",
                    arguments.get("lags"), most_lags));
  }
  std::vector<int> lags;
  for (int lag = part(0); lag <= part(1); lag += step) lags.push_back(lag);
  return lags;
}

}  // namespace

void add_question_flags(po::options_description& options) {
  options.add_options()  //
      ("views", takes("KIND"),
       "of one file: past-future, halves of its channels, or diagonal or rows of its images")                   //
      ("window", takes("ROWS"), "consecutive rows in each view (default: 1, or 2 for the past of frames)")      //
      ("lag", takes("ROWS"), "by which Y follows X (default: 0), or the future follows the past (default: 1)")  //
      ("lags", takes("FIRST:LAST"), "scan these lags, as in --lags=-5:5 or --lags=1,2,4, and judge the best")   //
      ("given", takes("FILE"), "what X and Y share beyond what this tells: numbers or categories")              //
      ("transfer", "transfer entropy both ways: one's past and the other's present, given the other's past")    //
      ("labels", "Y holds categories, one for each row or each trial")                                          //
      ("bin", takes("SECONDS"), "count spike times, and average an NWB time series, in such bins")              //
      ("time-from", takes("SECONDS"), "begin the bins at this time of the file's clock")                        //
      ("time-to", takes("SECONDS"), "end them by this time")                                                    //
      ("ignore-trials", "bin an NWB file's whole session, and not the trials in its table")                     //
      ("trial-length", takes("ROWS"), "consecutive rows that form a trial; trials are held out whole")          //
      ("independent-rows", "the rows' order means nothing: shuffle them first")                                 //
      ("split", takes("blocks|random"), "how rows are held out; random leaks if they are correlated")           //
      ("drop-incomplete", "leave samples with an empty, NA, nan or inf cell out of both views")                 //
      ("detrend", "remove each column's slow drift first")                                                      //
      ("remove-mean-response", "subtract the mean over trials, of each --given stimulus")                       //
      ("extremes", takes("tame|keep"), "values far from the rest of their column are drawn in, unless kept")    //
      ("transpose", takes("x|y|both"), "for files whose columns are the samples")                               //
      ("images", "three axes are samples x height x width, not trials x time x channels")                       //
      ("components", takes("N"), "four axes are samples x height x width x N, as for XY spins")                 //
      ("method", takes("neural|chain_rule"),
       "chain_rule is for discrete data; it has no ceiling, and gives no dimension")  //
      ("set", po::value<std::vector<std::string>>()->value_name("NAME=VALUE"),
       "a setting of the critic or its training, as in --set kz=16")                         //
      ("max-rows", takes("N"), "the most rows that one critic trains on (default: 100000)")  //
      ("seed", takes("N"), "selects the weights, the batches and the shifts (default: 0)");
  add_header_flag(options);
}

verdict::Question question_of(const Arguments& arguments) {
  const bool chain_rule = choice_flag(arguments, "method", {"neural", "chain_rule"}) == 1;
  const Pairing pairing{
      .views = static_cast<Views>(choice_flag(arguments, "views", setting_of<Pairing>("views").choices)),
      .window = whole_flag(arguments, "window", 1, 100'000, 0),
      .trial_length = whole_flag(arguments, "trial-length", 1, most_recording_rows, 0),
      .transfer = arguments.has("transfer")};
  if (arguments.files.size() == 1 && pairing.views == Views::automatic &&
      ArrayName(arguments.files[0]).format != ArrayName::Format::frames)
    throw BadInput("give a second file for Y, or cut this one with --views past-future, halves, diagonal or rows");
  for (const char* flag : {"labels", "views"}) {
    if (pairing.transfer && arguments.has(flag))
      throw BadInput(fmt::format("--transfer does not go with --{}; leave one out", flag));
  }
  if (pairing.views == Views::halves && arguments.has("given"))
    throw BadInput(
        "--given needs fixed views, and halves are dealt anew each time; name each view's columns, as in x.npy:1-20 "
        "x.npy:21-40");
  return {{.path = arguments.files[0],
           .y_path = arguments.files.size() > 1 ? arguments.files[1] : "",
           .transpose = static_cast<Transpose>(
               choice_flag(arguments, "transpose", setting_of<RecordingSettings>("transpose").choices)),
           .images = arguments.has("images"),
           .drop_incomplete = arguments.has("drop-incomplete"),
           .independent_rows = arguments.has("independent-rows"),
           .header = header_flag(arguments),
           .components = whole_flag(arguments, "components", 1, 64, 0),
           .tame_extremes = arguments.has("extremes") ? choice_flag(arguments, "extremes", {"tame", "keep"}) == 0
                                                      : RecordingSettings().tame_extremes,
           .detrend = arguments.has("detrend"),
           .remove_mean_response = arguments.has("remove-mean-response"),
           .bin = number_flag(arguments, "bin", Setting::Type::real, 1e-6, 1e6, 0),
           .time_from = number_flag(arguments, "time-from", Setting::Type::real, -1e12, 1e12, -INFINITY),
           .time_to = number_flag(arguments, "time-to", Setting::Type::real, -1e12, 1e12, INFINITY),
           .ignore_trials = arguments.has("ignore-trials"),
           .labels = arguments.has("labels"),
           .given_path = arguments.has("given") ? arguments.get("given") : ""},
          pairing,
          {chain_rule, choice_flag(arguments, "split", {"blocks", "random"}) == 1,
           whole_flag(arguments, "max-rows", 100, most_recording_rows, verdict::Choices().most_rows),
           number_flag(arguments, "seed", Setting::Type::integer, 0, 1e15, 0), read_settings(arguments, chain_rule)},
          read_lags(arguments)};
}

verdict::Question reversed(verdict::Question question) {
  RecordingSettings& files = question.recordings;
  std::swap(files.path, files.y_path);
  if (files.transpose == Transpose::x || files.transpose == Transpose::y)
    files.transpose = files.transpose == Transpose::x ? Transpose::y : Transpose::x;
  return question;
}

}  // namespace infodim::cli
