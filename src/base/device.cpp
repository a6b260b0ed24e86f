#include "base/device.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/error.hpp"
#include "base/value.hpp"

namespace infodim {
namespace {

/// The least of the machine's memory, and of the limits on this process's control group and on those above it.
double allowed_bytes() {
  double least = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controllers, name;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, name);) {
    if (!controllers.empty() && controllers != "memory") continue;  // Version 2 names none.
    std::filesystem::path group = std::filesystem::path("/sys/fs/cgroup") / controllers;
    for (const std::filesystem::path& part : std::filesystem::path("." + name)) {
      std::ifstream file((group /= part) / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (double limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

}  // namespace

double environment_number(const char* name) {
  const char* value = std::getenv(name);
  return value ? parse_number(value).value_or(0) : 0;
}

DeviceChoice parse_device_choice(const std::string& word) {
  if (word == "auto") return DeviceChoice::automatic;
  if (word == "cpu") return DeviceChoice::cpu;
  if (word == "cuda") return DeviceChoice::cuda;
  throw BadInput(fmt::format("--device cannot be '{}'; choose from auto, cpu, cuda", word));
}

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

double node_memory_bytes() {
  static const double allowed = allowed_bytes();
  const double granted_mib =
      std::max({environment_number("SLURM_MEM_PER_NODE"),
                environment_number("SLURM_MEM_PER_CPU") * environment_number("SLURM_CPUS_ON_NODE"),
                environment_number("SLURM_MEM_PER_GPU") * environment_number("SLURM_GPUS_ON_NODE")});
  return granted_mib > 0 ? std::min(granted_mib * 0x1p20, allowed) : allowed;
}

}  // namespace infodim
