// infodim run
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "cli/parts/campaign_options.hpp"
#include "cli/parts/flags.hpp"
#include "cli/parts/shell.hpp"
#include "store/builder.hpp"

namespace infodim::cli {
namespace {

void add_options(po::options_description& options) {
  add_campaign_options(options);
  options.add_options()                                                                                  //
      ("dry-run", "count the tasks, new and done, and the memory and disk that they need; run nothing")  //
      ("shard", takes("I/N"),
       "run the Ith of N shares of about equal cost, counted from 1; merge their stores later")  //
      ("except", takes("STORE.h5"), "leave out the tasks that this other store has finished")    //
      ("requeue", "in a Slurm job: requeue it if it stops early, unless it was cancelled")       //
      ("json", "print the outcome as one JSON object");
}

void dry_run(const CampaignOptions& options, bool as_json) {
  const Reconciled state = preview_campaign(options);
  double core_seconds = 0, memory_bytes = 0;
  for (const PendingTask& pending : state.to_run) {
    core_seconds += pending.task.point->needs.seconds;
    memory_bytes = std::max(memory_bytes, pending.task.point->needs.bytes);
  }
  const size_t tasks = state.to_run.size() + state.done + state.failed;
  const double disk_bytes = store_bytes(state.table);
  if (as_json) {
    const nlohmann::ordered_json answer = {{"tasks", tasks},
                                           {"total", state.table.rows()},
                                           {"new", state.added},
                                           {"done", state.done},
                                           {"failed", state.failed},
                                           {"to_run", state.to_run.size()},
                                           {"core_seconds", core_seconds},
                                           {"memory_bytes", memory_bytes},
                                           {"disk_bytes", disk_bytes}};
    return fmt::print("{}\n", answer.dump());
  }
  fmt::print("{} tasks: {} new, {} done, {} failed; {} to run.\n", tasks, state.added, state.done, state.failed,
             state.to_run.size());
  fmt::print("Time:   roughly {} on one core\n", readable_duration(core_seconds));
  fmt::print("Memory: {} for the largest task, on each CPU thread\n", readable_size(memory_bytes));
  fmt::print("Disk:   {} for the {} rows of {}, and twice that while it grows\n", readable_size(disk_bytes),
             state.table.rows(), options.store.string());
}

void print_outcome(const CampaignResult& result, const CampaignOptions& options, double seconds, bool as_json) {
  if (as_json) {
    const nlohmann::ordered_json answer = {{"tasks", result.tasks},   {"done", result.done},
                                           {"failed", result.failed}, {"pending", result.pending()},
                                           {"ran", result.ran},       {"seconds", seconds}};
    fmt::print("{}\n", answer.dump());
  }
  std::FILE* to = as_json ? stderr : stdout;
  const std::string store = shell_word(options.store.string());
  fmt::print(to, "{}: {} of {} tasks done, {} failed; ran {} in {}.\n", result.name, result.done, result.tasks,
             result.failed, result.ran, readable_duration(seconds));
  if (result.failed > 0)
    fmt::print(to, "  Why they failed:  infodim status {}   (--retry-failed runs them again)\n", store);
  if (!result.rescued.empty()) {
    fmt::print(stderr,
               "infodim: {0} was deleted, moved or replaced during the run. Its rows are saved in {1}. To go on, run "
               "infodim merge {1} -o {0} and then the same command.\n",
               store, shell_word(result.rescued.string()));
  } else if (result.pending() > 0) {
    fmt::print(to, "Stopped by {}. The same command resumes.\n", describe(result.stop));
  } else if (result.done > 0) {
    fmt::print(to, "  The table:        infodim export {0} --summary\n", store);
    if (result.has_lattices) fmt::print(to, "  Tc and nu:        infodim collapse {}\n", store);
    fmt::print(to, "  The figures:      infodim report {} -o {}\n", store,
               shell_word(std::filesystem::path(options.store).replace_extension().string() + "-report"));
  }
  std::fflush(to);
}

int run(const Arguments& arguments) {
  const Stopwatch stopwatch;
  const CampaignOptions options = read_campaign_options(arguments);
  if (arguments.has("dry-run")) {
    if (environment_number("PMIX_RANK") == 0) dry_run(options, arguments.has("json"));
    return exit_done;
  }
  catch_stop_signals();
  World world;
  return run_campaign(world, options, [&](const CampaignResult& result) {
    print_outcome(result, options, stopwatch.seconds(), arguments.has("json"));
  });
}

}  // namespace

extern const Command run_command = {"run",
                                    "EXPERIMENT.yaml -o STORE.h5 [options]",
                                    "Run or resume an experiment: alone, or under mpirun or srun.",
                                    1,
                                    1,
                                    add_options,
                                    run};

}  // namespace infodim::cli
