// Fills one of the batch scripts in slurm/ for a job.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace infodim::cli {

/// The texts of slurm/cpu.sbatch and slurm/gpu.sbatch.
extern const char* const cpu_template;
extern const char* const gpu_template;

struct BatchJob {
  std::map<std::string, std::string> directives;  ///< sbatch's long options, which replace the template's.
  std::vector<std::string> setup;                 ///< Shell lines, taken as they are.
  std::string launcher, program;
  std::vector<std::string> arguments;  ///< For `infodim run`.
  std::string shell_arguments;         ///< Further ones, which the shell expands.
};

/// "--qos=low", or "--requeue" if the value is empty.
std::string sbatch_flag(const std::string& name, const std::string& value);

std::string fill_template(const std::string& script, BatchJob job);

}  // namespace infodim::cli
