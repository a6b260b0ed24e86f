// infodim submit
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <fstream>

#include "base/error.hpp"
#include "base/process.hpp"
#include "cli/parts/batch_script.hpp"
#include "cli/parts/campaign_options.hpp"
#include "cli/parts/shell.hpp"
#include "cli/parts/site.hpp"

namespace infodim::cli {
namespace {

void add_options(po::options_description& options) {
  add_campaign_options(options);
  add_site_options(options);
  options.add_options()("print", "show the batch script, and submit nothing");
}

/// sbatch has quoting rules of its own, so the job's name keeps only what needs none.
std::string job_name(const std::filesystem::path& store) {
  std::string name = "infodim-" + store.stem().string().substr(0, 40);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return name;
}

std::string batch_script(const Arguments& arguments, const std::string& name) {
  Site site = read_site(arguments);
  const auto chosen = [&](const char* key, const char* otherwise) {
    return site[key].empty() ? otherwise : site[key].back();
  };
  const std::string gpus = chosen("gpus", "0");
  const int gpu_count = std::stoi(gpus.substr(gpus.find(':') + 1));
  const int nodes = std::stoi(chosen("nodes", "1"));
  const int workers = gpu_count > 0 ? gpu_count : std::stoi(chosen("workers", "8"));

  BatchJob job{.directives = {{"job-name", name},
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
  return fill_template(gpu_count > 0 ? gpu_template : cpu_template, job);
}

int run(const Arguments& arguments) {
  const CampaignOptions options = read_campaign_options(arguments);
  const std::string name = job_name(options.store), script = batch_script(arguments, name);
  const size_t to_run = preview_campaign(options).to_run.size();  // Bad input shows now, not after hours in the queue.
  if (arguments.has("print")) {
    fmt::print("{}", script);
    return exit_done;
  }
  const std::string path = std::filesystem::absolute(options.store).string() + ".sbatch";
  if (!(std::ofstream(path) << script << std::flush)) {
    throw BadInput(fmt::format("{}: cannot write the batch script; choose a writable folder for -o", path));
  }
  const Finished answer = run_program({"sbatch", "--parsable", path});
  if (answer.status == 127) throw std::runtime_error("sbatch is not on PATH. The batch script is in " + path);
  if (answer.status != 0) throw std::runtime_error("sbatch refused the job. Its batch script is in " + path);
  const std::string job = answer.output.substr(0, answer.output.find_first_of(";\n"));
  fmt::print(
      "Submitted batch job {} with {} tasks to run.\n  Its script:  {}\n  Its log:     {}-{}.log\n  Progress:    "
      "infodim status {}\n",
      job, to_run, path, name, job, shell_word(options.store.string()));
  return exit_done;
}

}  // namespace

extern const Command submit_command = {"submit",
                                       "EXPERIMENT.yaml -o STORE.h5 [options]",
                                       "Write and submit a Slurm job that requeues itself until it is done.",
                                       1,
                                       1,
                                       add_options,
                                       run};

}  // namespace infodim::cli
