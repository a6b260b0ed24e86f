#include "cli/campaign_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace infodim::cli {

void add_campaign_options(po::options_description& options) {
  const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
  options.add_options()                                                                                  //
      ("output,o", text("STORE.h5"), "the store; by default the experiment's file name with .h5, here")  //
      ("set", po::value<std::vector<std::string>>()->value_name("NAME=VALUES"),
       "replace a setting, as in --set L=13,23 or --set seeds=3; `infodim settings` lists them")         //
      ("device", text("auto|cpu|cuda"), "auto, the default, gives each worker a GPU if any is visible")  //
      ("threads", text("N"), "trials at once on each CPU worker; by default its share of the cores")     //
      ("time-limit", text("TIME"), "stop resumably after so long: 90 (seconds), 15m, 2h or 01:30:00")    //
      ("retry-failed", "run failed tasks again")                                                         //
      ("writer", text("auto|workers|master"), "who writes the store; auto means the master on NFS, else the workers");
}

CampaignOptions read_campaign_options(const Arguments& arguments) {
  CampaignOptions options{.experiment = arguments.files.at(0), .retry_failed = arguments.has("retry-failed")};
  options.store = arguments.has("output") ? arguments.get("output") : options.experiment.stem().string() + ".h5";
  if (!options.store.has_filename()) {
    throw BadInput(fmt::format("-o cannot be '{}'; name a file, such as results.h5", options.store.string()));
  }
  if (arguments.has("set")) options.overrides = arguments.get<std::vector<std::string>>("set");
  if (arguments.has("device")) options.device = parse_device_choice(arguments.get("device"));
  if (arguments.has("threads")) {
    const Setting threads{.name = "--threads", .type = Setting::Type::integer, .low = 1, .high = 4096};
    options.threads = static_cast<int>(std::get<double>(parse_value(threads, arguments.get("threads"))));
  }
  if (arguments.has("time-limit") && !(options.time_limit_seconds = parse_duration(arguments.get("time-limit")))) {
    throw BadInput(fmt::format("--time-limit cannot be '{}'; give seconds, or a time such as 15m, 2h or 01:30:00",
                               arguments.get("time-limit")));
  }
  if (arguments.has("writer")) {
    const Setting writer{.name = "--writer", .type = Setting::Type::choice, .choices = {"auto", "workers", "master"}};
    const auto word = std::get<std::string>(parse_value(writer, arguments.get("writer")));
    options.writer = static_cast<Writer>(std::ranges::find(writer.choices, word) - writer.choices.begin());
  }
  return options;
}

std::vector<std::string> campaign_words(const Arguments& arguments) {
  const CampaignOptions options = read_campaign_options(arguments);
  std::vector<std::string> words = {std::filesystem::absolute(options.experiment), "-o",
                                    std::filesystem::absolute(options.store)};
  for (const std::string& setting : options.overrides) words.insert(words.end(), {"--set", setting});
  for (const char* name : {"device", "threads", "time-limit", "writer"}) {
    if (arguments.has(name)) words.insert(words.end(), {std::string("--") + name, arguments.get(name)});
  }
  if (options.retry_failed) words.emplace_back("--retry-failed");
  return words;
}

}  // namespace infodim::cli
