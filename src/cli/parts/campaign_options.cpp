#include "cli/parts/campaign_options.hpp"

#include <fmt/format.h>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "cli/parts/flags.hpp"

namespace infodim::cli {

void add_campaign_options(po::options_description& options) {
  options.add_options()                                                                                   //
      ("output,o", takes("STORE.h5"), "the store; by default the experiment's file name with .h5, here")  //
      ("set", po::value<std::vector<std::string>>()->value_name("NAME=VALUES"),
       "replace a setting, as in --set L=13,23 or --set seeds=3; `infodim settings` lists them")          //
      ("device", takes("auto|cpu|cuda"), "auto, the default, gives each worker a GPU if any is visible")  //
      ("threads", takes("N"), "trials at once on each CPU worker; by default its share of the cores")     //
      ("time-limit", takes("TIME"), "stop resumably after so long: 90 (seconds), 15m, 2h or 01:30:00")    //
      ("retry-failed", "run failed tasks again")                                                          //
      ("writer", takes("auto|workers|master"), "who writes the store; auto means the master on NFS, else the workers");
}

CampaignOptions read_campaign_options(const Arguments& arguments) {
  CampaignOptions options{.experiment = arguments.files.at(0), .retry_failed = arguments.has("retry-failed")};
  options.store = arguments.has("output") ? arguments.get("output") : options.experiment.stem().string() + ".h5";
  if (!options.store.has_filename()) {
    throw BadInput(fmt::format("-o cannot be '{}'; name a file, such as results.h5", options.store.string()));
  }
  if (arguments.has("set")) options.overrides = arguments.get<std::vector<std::string>>("set");
  if (arguments.has("device")) options.device = parse_device_choice(arguments.get("device"));
  options.threads = whole_flag(arguments, "threads", 1, 4096, 0);
  if (arguments.has("time-limit")) options.time_limit_seconds = parse_duration(arguments.get("time-limit"));
  if (arguments.has("time-limit") && !options.time_limit_seconds) {
    throw BadInput(fmt::format("--time-limit cannot be '{}'; give seconds, or a time such as 15m, 2h or 01:30:00",
                               arguments.get("time-limit")));
  }
  options.writer = static_cast<Writer>(choice_flag(arguments, "writer", {"auto", "workers", "master"}));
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
