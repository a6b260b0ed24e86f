// infodim check
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "campaign/site_check.hpp"
#include "cli/parts/flags.hpp"

namespace infodim::cli {
namespace {

void add_check_options(po::options_description& options) {
  options.add_options()                                                                                          //
      ("output,o", takes("STORE.h5|DIR"), "where the store will be; by default the current folder")              //
      ("device", takes("auto|cpu|cuda"), "as for infodim run; with cuda, a worker without a card is a failure")  //
      ("json", "print one JSON object");
}

void print_ranks_json(const std::vector<RankCheck>& ranks, bool ok) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json answer = {{"ok", ok}};
  for (const RankCheck& one : ranks) {
    answer["ranks"].push_back({{"rank", one.rank},
                               {"host", one.host},
                               {"cores", one.cores},
                               {"driver", or_null(one.driver)},
                               {"card", or_null(one.card)},
                               {"uuid", or_null(one.uuid)},
                               {"seconds", one.seconds},
                               {"problems", one.problems}});
  }
  fmt::print("{}\n", answer.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void print_ranks(const std::vector<RankCheck>& ranks, bool ok) {
  constexpr const char* line = "{:>4}  {:<20} {:>5}  {:<6}  {:<24} {:>8} {:>8}\n";
  fmt::print(line, "rank", "host", "cores", "driver", "card", "W(13)", "W(133)");
  const auto or_dash = [](const std::string& text) { return text.empty() ? "-" : text; };
  for (const RankCheck& one : ranks) {
    const auto timed = [&](const char* workload) {
      return one.seconds.contains(workload) ? fmt::format("{:.3g} s", one.seconds.at(workload)) : "-";
    };
    fmt::print(line, one.rank, one.host, one.cores, or_dash(one.driver), or_dash(one.card), timed("W(13)"),
               timed("W(133)"));
  }
  fmt::print("W(L) is the time for a default Ising trial of size L, on the card or else on one core.\n");
  for (const RankCheck& one : ranks) {
    for (const std::string& problem : one.problems)
      fmt::print("Problem: rank {} on {}: {}\n", one.rank, one.host, problem);
  }
  if (!ok) return;
  const bool has_cards = std::ranges::any_of(ranks, [](const RankCheck& one) { return !one.card.empty(); });
  fmt::print("The folder takes locks, renames and writes. {}\n",
             has_cards ? "Each card agrees with the CPU." : "No card is in use.");
}

int check_main(const Arguments& arguments) {
  CampaignOptions options;
  if (arguments.has("device")) options.device = parse_device_choice(arguments.get("device"));
  std::filesystem::path folder = std::filesystem::absolute(arguments.has("output") ? arguments.get("output") : ".");
  if (folder.extension() == ".h5" || is_regular_file(folder)) folder = folder.parent_path();
  World world;
  const std::vector<RankCheck> ranks = check_site(world, options, folder);
  const bool ok = std::ranges::all_of(ranks, [](const RankCheck& one) { return one.problems.empty(); });
  if (world.is_master()) (arguments.has("json") ? print_ranks_json : print_ranks)(ranks, ok);
  std::fflush(stdout);
  return world.from_master(ok ? exit_done : exit_failure);
}

}  // namespace

extern const Command check_command = {
    "check",           "[options]", "Try a site's ranks, cards and file system: run it as a first job.", 0, 0,
    add_check_options, check_main};

}  // namespace infodim::cli
