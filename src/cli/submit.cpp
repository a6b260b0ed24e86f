// infodim submit
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/error.hpp"
#include "base/process.hpp"
#include "campaign/books.hpp"
#include "cli/parts/batch_script.hpp"
#include "cli/parts/campaign_options.hpp"
#include "cli/parts/flags.hpp"
#include "cli/parts/job_checks.hpp"
#include "cli/parts/output.hpp"
#include "cli/parts/shell.hpp"
#include "cli/parts/site.hpp"
#include "kernels/cuda/device.hpp"

namespace infodim::cli {
namespace {

void add_submit_options(po::options_description& options) {
  add_campaign_options(options);
  add_site_options(options);
  add_flags(options,
            {{"array", "N", "run the grid as N independent jobs of about equal cost, and then merge their stores",
              whole_in(1, most_shards)},
             {"print", "", "show the batch script, and submit nothing"}});
}

/// sbatch has quoting rules of its own, so the job's name keeps only what needs none.
std::string job_name(const std::filesystem::path& store) {
  std::string name = "infodim-" + store.stem().string().substr(0, 40);
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return name;
}

BatchJob job_of(const Arguments& arguments, const std::filesystem::path& store, int shards) {
  Site site = read_site(arguments);
  const auto chosen = [&](const char* key, const char* otherwise) {
    return site[key].empty() ? otherwise : site[key].back();
  };
  const std::string gpus = chosen("gpus", "0");
  const int gpu_count = std::stoi(gpus.substr(gpus.find(':') + 1));
  const int nodes = std::stoi(chosen("nodes", "1"));
  const int workers = gpu_count > 0 ? gpu_count : std::stoi(chosen("workers", "8"));

  BatchJob job{.directives = {{"job-name", job_name(store)},
                              {"nodes", std::to_string(nodes)},
                              {"ntasks", std::to_string(int64_t{nodes} * workers + 1)},
                              {"ntasks-per-node", std::to_string(workers + 1)}},
               .setup = site["setup"],
               .launcher = chosen("launcher", "srun"),
               .program = std::filesystem::canonical("/proc/self/exe"),
               .arguments = campaign_words(arguments)};
  if (gpu_count > 0) job.directives["gpus-per-node"] = gpus;
  for (const char* key : {"partition", "account", "time", "cpus-per-task", "mem"}) {
    if (!site[key].empty()) job.directives[key] = site[key].back();
  }
  for (const std::string& typed : site["sbatch"]) {
    const std::string option = typed.substr(typed.find_first_not_of('-'));
    const size_t equals = option.find('=');
    job.directives[option.substr(0, equals)] = equals == std::string::npos ? "" : option.substr(equals + 1);
  }
  if (gpu_count > 0 && !arguments.has("device")) job.arguments.insert(job.arguments.end(), {"--device", "cuda"});
  if (job.directives.contains("array"))
    throw BadInput("--sbatch array would aim every job at one store; use --array N, which gives each its share");
  if (shards == 0) return job;
  job.directives["array"] = fmt::format("1-{}", shards);
  job.directives.try_emplace("output", "%x-%A_%a.log");
  job.shell_arguments = fmt::format(R"( --shard "$SLURM_ARRAY_TASK_ID/{}" -o {}"$SLURM_ARRAY_TASK_ID.h5")", shards,
                                    shell_word(shard_prefix(store)));
  return job;
}

/// Whether an option of sbatch says how large the campaign's job is, or how it starts and ends, as opposed to where and
/// on whose account any job may run.
bool is_for_campaign_alone(const std::string& option) {
  constexpr std::string_view beginnings[] = {"array",     "nodes",        "nodelist", "nodefile", "ntasks",
                                             "cpus-per",  "gpu",          "gres",     "tres",     "mem-per-gpu",
                                             "exclusive", "distribution", "job-name", "output",   "error",
                                             "signal",    "dependency",   "hold",     "wait"};
  return std::ranges::any_of(beginnings, [&](std::string_view beginning) { return option.starts_with(beginning); });
}

BatchJob merge_job(const BatchJob& array, const std::filesystem::path& store) {
  BatchJob job{array.directives, array.setup, {}, array.program};
  std::erase_if(job.directives, [](const auto& directive) { return is_for_campaign_alone(directive.first); });
  job.directives.insert({{"job-name", job_name(store) + "-merge"}, {"output", "%x-%j.log"}});
  return job;
}

/// A store with the array's tasks as pending. Without it, the merged store would lack those of a shard that never
/// started, and pass for complete.
std::filesystem::path plan_of(std::filesystem::path store) { return store.replace_extension(".planned.h5"); }

void write_plan(CampaignOptions options) {
  options.except = std::exchange(options.store, plan_of(options.store));
  std::optional<StoreLock> lock;
  open_books(options, lock);
}

std::string merge_script(const BatchJob& job, const std::filesystem::path& store, int shards) {
  std::string script = "#!/bin/bash\n";
  for (const auto& [name, value] : job.directives) script += "#SBATCH " + sbatch_flag(name, value) + "\n";
  return script + fmt::format(R"(
set -e
{}
found=()
for shard in {}{{1..{}}}.h5 {}; do
  if [[ -e $shard ]]; then found+=("$shard"); else echo "$shard is missing; submit again to run its tasks." >&2; fi
done
exec {} merge "${{found[@]}}" -o {}
)",
                              fmt::join(job.setup, "\n"), shell_word(shard_prefix(store)), shards,
                              shell_word(plan_of(store)), shell_word(job.program), shell_word(store));
}

struct Submitted {
  std::string number, cluster;  ///< Slurm names the cluster only where there are several.
};

/// SBATCH_* variables beat a script's own lines, so the job's are given as flags too.
Submitted submit(const BatchJob& job, const std::string& path) {
  std::vector<std::string> words = {"env", "-u", "SBATCH_ARRAY_INX", "sbatch", "--parsable"};
  for (const auto& [name, value] : job.directives) words.push_back(sbatch_flag(name, value));
  words.push_back(path);
  const Finished answer = run_program(words);
  if (answer.status == 127) throw std::runtime_error("sbatch is not on PATH. The batch script is in " + path);
  if (answer.status != 0) throw std::runtime_error("sbatch refused the job. Its batch script is in " + path);
  const std::string line = answer.output.substr(0, answer.output.find('\n'));
  const size_t end = line.find(';');
  return {line.substr(0, end), end == std::string::npos ? "" : line.substr(end + 1)};
}

int submit_main(const Arguments& arguments) {
  const CampaignOptions options = read_campaign_options(arguments);
  const std::filesystem::path store = std::filesystem::absolute(options.store);
  const auto shards = static_cast<int>(arguments.number("array"));
  const BatchJob job = job_of(arguments, store, shards);
  const bool has_gpus = job.directives.contains("gpus-per-node");

  // Bad input shows now, not after hours in the queue.
  const std::vector<PendingTask> to_run = preview_campaign(options).to_run;
  check_setup(job);
  check_memory(job, to_run);
  if (has_gpus && kernels::cuda::build_description() == "no CUDA") {
    const char* problem = "--gpus needs a build with CUDA, and this one has none; build with INFODIM_CUDA=1";
    if (!arguments.has("print")) throw BadInput(problem);
    fmt::print(stderr, "Warning: {}.\n", problem);
  }
  const std::string script = fill_template(has_gpus ? gpu_template : cpu_template, job),
                    path = store.string() + ".sbatch";
  if (arguments.has("print")) {
    fmt::print("{}", script);
    return exit_done;
  }

  BatchJob merge = merge_job(job, store);
  const std::filesystem::path merge_path = store.string() + ".merge.sbatch";
  Output output("submit", store.parent_path(), {}, inputs_of(arguments), Output::Scope::new_files);
  output.write(std::filesystem::path(path).filename(), script);
  if (shards > 0) output.write(merge_path.filename(), merge_script(merge, store, shards));
  output.commit();
  if (shards > 0) write_plan(options);

  const auto [number, cluster] = submit(job, path);
  fmt::print("Submitted batch job {} with {} tasks to run.\n  Its script:  {}\n", number, to_run.size(), path);
  if (shards == 0) {
    fmt::print("  Its log:     {}-{}.log\n  Progress:    infodim status {}\n", job_name(store), number,
               shell_word(options.store));
    return exit_done;
  }
  // It runs however the elements have ended, so that what they finished is not left scattered.
  merge.directives["dependency"] = "afterany:" + number;
  if (!cluster.empty()) merge.directives["clusters"] = cluster;
  fmt::print("  Progress:    infodim status {0}1.h5, and so on\n  Then job {1} merges the {2} stores into {3}.\n",
             shell_word(shard_prefix(options.store)), submit(merge, merge_path).number, shards, options.store.string());
  return exit_done;
}

}  // namespace

extern const Command submit_command = {"submit",
                                       "EXPERIMENT.yaml -o STORE.h5 [options]",
                                       "Write and submit a Slurm job that requeues itself until it is done.",
                                       1,
                                       1,
                                       add_submit_options,
                                       submit_main};

}  // namespace infodim::cli
